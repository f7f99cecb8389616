// A Vulkan loader that passes everything on to REAL_LOADER, but refuses memory past MOST_BYTES in all.

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum { OUT_OF_DEVICE_MEMORY = -2, MOST_ALLOCATIONS = 65536 };

typedef void *(*Lookup)(void *, const char *);
typedef struct { int type; const void *next; uint64_t bytes; } Request;

static Lookup real_device_lookup;
static int (*real_allocate)(void *, const Request *, const void *, uint64_t *);
static void (*real_free)(void *, uint64_t, const void *);
static struct { _Atomic uint64_t memory; uint64_t bytes; } allocations[MOST_ALLOCATIONS];
static _Atomic uint64_t count, used;

static int allocate(void *device, const Request *request, const void *allocator, uint64_t *memory) {
    if (used + request->bytes > MOST_BYTES) return OUT_OF_DEVICE_MEMORY;
    int result = real_allocate(device, request, allocator, memory);
    if (result == 0) {
        uint64_t at = count++ % MOST_ALLOCATIONS;
        used += allocations[at].bytes = request->bytes;
        allocations[at].memory = *memory;
    }
    return result;
}

static void release(void *device, uint64_t memory, const void *allocator) {
    for (int at = 0; memory && at < MOST_ALLOCATIONS; at++) {
        if (allocations[at].memory != memory) continue;
        used -= allocations[at].bytes;
        allocations[at].memory = 0;
    }
    real_free(device, memory, allocator);
}

static void *device_lookup(void *device, const char *name) {
    void *real = real_device_lookup(device, name);
    if (!strcmp(name, "vkAllocateMemory")) return real_allocate = real, allocate;
    if (!strcmp(name, "vkFreeMemory")) return real_free = real, release;
    return real;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    Lookup lookup = dlsym(dlopen(REAL_LOADER, RTLD_NOW | RTLD_DEEPBIND), "vkGetInstanceProcAddr");
    void *real = lookup(instance, name);
    if (real && !strcmp(name, "vkGetDeviceProcAddr")) return real_device_lookup = real, device_lookup;
    return real;
}
