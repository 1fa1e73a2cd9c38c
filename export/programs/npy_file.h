/* Arrays as numpy.save writes them. */
#ifndef NPY_FILE_H
#define NPY_FILE_H

/* The values of an array of 1 to 3 axes, for the caller to free. Axes that it lacks are 0 in `shape`. On failure it
 * prints why, and returns NULL. */
float *read_npy(const char *path, int shape[3]);

#endif
