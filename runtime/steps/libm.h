/* All that generated code and the kernels take from <math.h>, which a freestanding compiler may
 * lack. The functions must still be linked if a model uses them. */
#ifndef MILRT_STEPS_LIBM_H
#define MILRT_STEPS_LIBM_H

#if __STDC_HOSTED__ || !(defined(__GNUC__) || defined(__clang__))
#include <math.h>
#elif !defined(INFINITY)
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

float rintf(float x);
float sqrtf(float x);
double pow(double x, double y);
double sin(double x);
double cos(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan(double x);
double sinh(double x);
double cosh(double x);
double atanh(double x);
#endif

#endif
