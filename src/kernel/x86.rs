//! The kernel, built for AVX2 and for AVX-512.

use std::arch::x86_64::{__m256i, _mm256_permute2x128_si256, _mm256_unpackhi_epi64, _mm256_unpacklo_epi64};

use super::batch::Batch;
use super::job::Job;
use super::stage::{Stage, Words};

#[target_feature(enable = "avx512f,avx512vl,avx512bw")]
pub fn step_avx512<B: Batch>(stage: Stage<'_, B>) {
    stage.run::<8, 4>(|words| transpose(words), |job| run_avx512(job));
}

/// Four lanes fill its vectors. Eight let any processor test the layout for AVX-512.
#[target_feature(enable = "avx2")]
pub fn step_avx2<const N: usize, B: Batch>(stage: Stage<'_, B>) {
    stage.run::<N, 4>(|words| transpose(words), |job| run_avx2(job));
}

#[inline(never)]
#[target_feature(enable = "avx512f,avx512vl,avx512bw")]
fn run_avx512(job: Job<'_, 8>) {
    job.run();
}

#[inline(never)]
#[target_feature(enable = "avx2")]
fn run_avx2<const N: usize>(job: Job<'_, N>) {
    job.run();
}

#[inline]
#[target_feature(enable = "avx2")]
fn transpose(words: Words<4>) -> Words<4> {
    let [a, b, c, d]: [__m256i; 4] = bytemuck::cast(words);
    let (even_ab, odd_ab) = (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
    let (even_cd, odd_cd) = (_mm256_unpacklo_epi64(c, d), _mm256_unpackhi_epi64(c, d));
    let columns = [
        _mm256_permute2x128_si256::<0x20>(even_ab, even_cd),
        _mm256_permute2x128_si256::<0x20>(odd_ab, odd_cd),
        _mm256_permute2x128_si256::<0x31>(even_ab, even_cd),
        _mm256_permute2x128_si256::<0x31>(odd_ab, odd_cd),
    ];
    bytemuck::cast(columns)
}
