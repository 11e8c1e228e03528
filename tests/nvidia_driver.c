/*
 * Stands in for both NVML and CUDA's driver. It claims the first GPU that it is asked about, gives
 * the reasons in $CLOCK_REASONS, and is at full speed only while that GPU has a context.
 */
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)
// NOLINTBEGIN(misc-unused-parameters): these calls have little to do

enum { UUID_BYTES = 16, DEVICES = 3, OUR_DEVICE = 1, HIGHEST_CLOCK = 1980, IDLE_CLOCK = 510 };

static unsigned char our_uuid[UUID_BYTES];
static int contexts[DEVICES];

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlSystemGetDriverVersion(char *text, unsigned length)
{
    return snprintf(text, length, "1.0") < 0;
}

int nvmlDeviceGetHandleByUUID(const char *name, void **gpu)
{
    const char *form = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t place = 0, byte = 0; form[place]; place++) {
        if (form[place] == 'x') {
            const char digits[] = {name[place], name[place + 1], 0};
            our_uuid[byte++] = (unsigned char)strtoul(digits, NULL, 16);
            place++;
        } else if (name[place] != form[place]) {
            return 1;
        }
    }
    *gpu = our_uuid;
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *gpu, unsigned long long *reasons)
{
    const char *text = getenv("CLOCK_REASONS");
    *reasons = text ? strtoull(text, NULL, 0) : 0;
    return 0;
}

int nvmlDeviceGetClockInfo(void *gpu, int domain, unsigned *megahertz)
{
    *megahertz = contexts[OUR_DEVICE] ? HIGHEST_CLOCK : IDLE_CLOCK;
    return 0;
}

int nvmlDeviceGetMaxClockInfo(void *gpu, int domain, unsigned *megahertz)
{
    *megahertz = HIGHEST_CLOCK;
    return 0;
}

int cuInit(unsigned flags)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible && !visible[0];
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return ordinal >= DEVICES;
}

int cuDeviceGetUuid_v2(unsigned char *uuid, int device)
{
    for (size_t byte = 0; byte < UUID_BYTES; byte++)
        uuid[byte] = (unsigned char)(our_uuid[byte] + (device != OUR_DEVICE));
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    contexts[device]++;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    contexts[device]--;
    return 0;
}

// NOLINTEND(misc-unused-parameters)
