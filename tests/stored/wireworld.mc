[M2] (lifeleap)
#R WireWorld
#G 7
#N Wireworld diodes
#O Brian Silverman, 1987 (the rule)
#C A clock sends electrons down two wires: one diode passes them, and the other stops them.
1 0 0 0 3
1 3 3 0 0
2 0 0 1 2
3 0 0 0 3
1 0 3 3 3
2 0 1 2 5
1 2 1 0 0
2 7 2 0 0
3 0 0 6 8
4 0 0 4 9
1 0 0 3 3
2 0 0 0 11
1 3 0 3 3
2 2 13 0 0
2 2 2 0 0
3 12 0 14 15
1 3 0 0 0
2 2 17 0 0
3 0 0 18 0
4 0 0 16 19
1 1 2 0 0
2 0 21 0 0
3 0 22 0 0
1 0 3 0 3
2 2 24 0 0
2 0 0 7 2
3 25 26 0 0
4 23 27 0 0
2 0 11 2 5
2 0 0 2 2
3 29 30 0 0
2 0 0 2 17
3 32 0 0 0
4 31 33 0 0
5 10 20 28 34
