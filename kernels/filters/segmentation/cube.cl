// The 27 pixels around one are numbered in memory order, and a set of them is an int with a bit for each.
#pragma once

#define MIDDLE 13
#define FACES 0x415410
#define FACES_AND_EDGES 0x2ebdeba

// A set, or a vector of sets, with the neighbours of its pixels.
#define GROWN_X(set) ((set) | ((set) & 0x36db6db) << 1 | ((set) & 0x6db6db6) >> 1)
#define GROWN_Y(set) ((set) | ((set) & 0xfc7e3f) << 3 | ((set) & 0x7e3f1f8) >> 3)
#define GROWN_Z(set) ((set) | ((set) & 0x3ffff) << 9 | (set) >> 9)
#define GROWN_BY_FACES(set) (GROWN_X(set) | GROWN_Y(set) | GROWN_Z(set))
#define GROWN_FULLY(set) GROWN_Z(GROWN_Y(GROWN_X(set)))
