/* Asks NVML why the clocks are held down. It comes with the driver, so it is loaded at run time. */
#include "device.h"

#include <dlfcn.h>
#include <time.h>

/* The clocks change far more slowly than small cases pass. */
static const double seconds_between_questions = 0.1;

/* From NVML's nvmlClocksEventReason constants, the most serious first. */
static const struct {
    uint64_t bits;
    const char *advice;
} slowdowns[] = {
    {0x20 | 0x40, "the GPU is too hot and lowered its clocks: let it cool, or improve its airflow"},
    {0x80, "the power supply applied its brake to the GPU: check the supply and its cables"},
    {0x08, "the GPU's hardware slowdown is on: see nvidia-smi -q -d PERFORMANCE"},
    {0x04, "the GPU is at its power limit: lock lower clocks with nvidia-smi -lgc, or raise the "
           "limit with nvidia-smi -pl"},
};

/* Each function returns 0 on success. */
typedef struct nvml_library {
    bool tried;
    bool ready;
    int (*initialise)(void);
    int (*driver_release)(char *text, unsigned length);
    int (*find_gpu)(const char *bus_id, void **gpu);
    int (*clock_reasons)(void *gpu, unsigned long long *reasons);
} nvml_library;

static bool bind_function(void *library, const char *name, void *function)
{
    *(void **)function = dlsym(library, name);
    return *(void **)function != NULL;
}

static const nvml_library *load_nvml(void)
{
    static nvml_library nvml;
    if (!nvml.tried) {
        nvml.tried = true;
        void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
        nvml.ready = library && bind_function(library, "nvmlInit_v2", &nvml.initialise) &&
                     bind_function(library, "nvmlSystemGetDriverVersion", &nvml.driver_release) &&
                     bind_function(library, "nvmlDeviceGetHandleByPciBusId_v2", &nvml.find_gpu) &&
                     bind_function(library, "nvmlDeviceGetCurrentClocksThrottleReasons",
                                   &nvml.clock_reasons) &&
                     nvml.initialise() == 0;
    }
    return nvml.ready ? &nvml : NULL;
}

const char *cuda_driver_release(void)
{
    static char release[80];
    const nvml_library *nvml = load_nvml();
    return nvml && nvml->driver_release(release, sizeof release) == 0 ? release : "unknown";
}

void cuda_open_monitor(sb_device *device)
{
    const nvml_library *nvml = load_nvml();
    char bus_id[32];
    if (!nvml ||
        cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, device->handles.ordinal) != cudaSuccess ||
        nvml->find_gpu(bus_id, &device->monitor.gpu) != 0)
        device->monitor.gpu = NULL;
}

static void refresh_reasons(cuda_monitor *monitor)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now = (double)clock.tv_sec + (double)clock.tv_nsec * 1e-9;
    const nvml_library *nvml = load_nvml();
    if (!nvml || !monitor->gpu || now - monitor->asked_at < seconds_between_questions)
        return;
    unsigned long long reasons = 0;
    monitor->reasons = nvml->clock_reasons(monitor->gpu, &reasons) == 0 ? reasons : 0;
    monitor->asked_at = now;
}

uint32_t cuda_throttling(sb_device *device, sb_message *message)
{
    refresh_reasons(&device->monitor);
    for (size_t index = 0; index < sizeof slowdowns / sizeof *slowdowns; index++)
        if (device->monitor.reasons & slowdowns[index].bits)
            return sb_fail(message, 1, "%s", slowdowns[index].advice);
    return 0;
}
