#ifndef MILC_BASE_VERSION_H
#define MILC_BASE_VERSION_H

#define MILC_VERSION "0.1.0"

#endif
