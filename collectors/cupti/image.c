/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/image.h"

#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <string.h>

/* NVIDIA documents only the wrapper; the rest is as nvcc 12 and 13 write it. */
#define WRAPPER_MAGIC UINT32_C(0x466243B1)
#define FATBIN_MAGIC UINT32_C(0xBA55ED50)

typedef struct {
    uint32_t magic, version;
    const void *fatbin;
} wrapper_header;

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t body_size;
} fatbin_header;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t packed_size, unused[2], arch, name[2];
    uint64_t flags, reserved, plain_size;
} entry_header;

enum {
    WRAPPER_OF_LINKED_UNITS = 2,
    ENTRY_PTX = 1,
    ENTRY_CUBIN = 2,
    ENTRY_BUNDLE = 0x100, /* several entries, packed as one by `nvcc --concat` */
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAGS_SPECIFIC = 0x300000, /* to an architecture (sm_90a) or a family (sm_100f) */
    PTX_SIZE_MAX = 1 << 30,
};

typedef struct {
    const char *data;
    size_t size;
} region;

static bool cut(region whole, uint64_t offset, uint64_t size, region *part)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *part = (region){whole.data + offset, size};
    return true;
}

static bool fetch(region whole, uint64_t offset, void *to, size_t size)
{
    region part;
    if (!cut(whole, offset, size, &part))
        return false;
    memcpy(to, part.data, size);
    return true;
}

static bool damaged(const char *what, tbp_diag *diag)
{
    return tbp_fail(diag, "its %s is damaged, or of an unknown layout", what);
}

static bool keep(tbp_image *image, tbp_image_ptx ptx, region bytes, tbp_diag *diag)
{
    if (bytes.size > PTX_SIZE_MAX || ptx.plain_size > PTX_SIZE_MAX)
        return tbp_fail(diag, "its PTX is larger than 1 GiB");
    ptx.size = bytes.size;
    ptx.data = tbp_copy(bytes.data, bytes.size, 1, diag);
    if (ptx.data && TBP_PUSH(image, ptx, diag))
        return true;
    free(ptx.data);
    return false;
}

static bool fetch_section(region cubin, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
    region table;
    return cut(cubin, header->e_shoff, header->e_shnum * sizeof *section, &table) &&
           fetch(table, index * sizeof *section, section, sizeof *section);
}

/* With -lineinfo, the assembler keeps its input, each line ended by a NUL. */
static bool read_cubin(region cubin, bool specific, tbp_image *image, tbp_diag *diag)
{
    static const char wanted[] = ".nv_debug_ptx_txt";
    Elf64_Ehdr header;
    Elf64_Shdr section;
    region names, name, text;
    if (!fetch(cubin, 0, &header, sizeof header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !fetch_section(cubin, &header, header.e_shstrndx, &section) ||
        !cut(cubin, section.sh_offset, section.sh_size, &names))
        return damaged("cubin", diag);
    for (size_t i = 0; fetch_section(cubin, &header, i, &section); i++) {
        if (!cut(names, section.sh_name, sizeof wanted, &name) ||
            memcmp(name.data, wanted, sizeof wanted) != 0)
            continue;
        if (!cut(cubin, section.sh_offset, section.sh_size, &text))
            return damaged("cubin", diag);
        return keep(image, (tbp_image_ptx){.packing = TBP_PACKED_LINES, .specific = specific}, text,
                    diag);
    }
    return true;
}

/*
 * A bundle's header goes on with those of its members, whose lengths vary. In place of its own
 * size, each has the offset at which the one before it ends in the unpacked bundle.
 */
static bool read_bundle(tbp_image_ptx bundle, region members, region payload, tbp_image *image,
                        tbp_diag *diag)
{
    entry_header member;
    for (size_t at = sizeof member + 8, offset = 0; fetch(members, at, &member, sizeof member);
         at += 8) {
        if ((member.kind != ENTRY_PTX && member.kind != ENTRY_CUBIN) ||
            member.header_size != offset || !member.payload_size ||
            member.payload_size > bundle.plain_size - offset)
            continue;

        tbp_image_ptx ptx = bundle;
        ptx.arch = member.arch;
        ptx.specific = member.flags & FLAGS_SPECIFIC;
        ptx.start = offset;
        ptx.end = offset += member.payload_size;
        if (member.kind == ENTRY_PTX && !keep(image, ptx, payload, diag))
            return false;
    }
    return true;
}

static bool read_entry(const entry_header *entry, region payload, tbp_image *image, tbp_diag *diag)
{
    tbp_image_ptx ptx = {.arch = entry->arch, .specific = entry->flags & FLAGS_SPECIFIC};
    if (entry->flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        ptx.packing = entry->flags & FLAG_LZ4 ? TBP_PACKED_LZ4 : TBP_PACKED_ZSTD;
        ptx.end = ptx.plain_size = entry->plain_size;
        if (!cut(payload, 0, entry->packed_size, &payload))
            return damaged("fatbin", diag);
    }
    if (entry->kind == ENTRY_BUNDLE && ptx.plain_size)
        return read_bundle(ptx, (region){payload.data - entry->header_size, entry->header_size},
                           payload, image, diag);
    if (entry->kind == ENTRY_PTX)
        return keep(image, ptx, payload, diag);
    /* Unpacking every cubin that a program loads, in case it has line info, would cost too much. */
    if (entry->kind != ENTRY_CUBIN || ptx.packing != TBP_PACKED_PLAIN)
        return true;
    return read_cubin(payload, ptx.specific, image, diag);
}

static bool next_entry(region *body, entry_header *entry, region *payload)
{
    if (!fetch(*body, 0, entry, sizeof *entry) || entry->header_size < sizeof *entry ||
        !cut(*body, entry->header_size, entry->payload_size, payload))
        return false;
    size_t used = entry->header_size + payload->size;
    return cut(*body, used, body->size - used, body);
}

static bool read_fatbin(region fatbin, tbp_image *image, tbp_diag *diag)
{
    fatbin_header header;
    entry_header entry;
    region body, payload;
    if (!fetch(fatbin, 0, &header, sizeof header) || header.magic != FATBIN_MAGIC ||
        !cut(fatbin, header.header_size, header.body_size, &body))
        return damaged("fatbin", diag);
    for (region rest = body; rest.size;) {
        if (!next_entry(&rest, &entry, &payload))
            return damaged("fatbin", diag);
        if (!read_entry(&entry, payload, image, diag))
            return false;
    }
    while (next_entry(&body, &entry, &payload))
        for (size_t i = 0; entry.flags & FLAGS_SPECIFIC && i < image->count; i++)
            if (image->items[i].arch == entry.arch && !image->items[i].specific)
                image->items[i].outranked = true;
    return true;
}

static bool starts_with(region whole, const void *magic)
{
    return whole.size >= 4 && strncmp(whole.data, magic, 4) == 0;
}

static bool read_any(region whole, tbp_image *image, tbp_diag *diag)
{
    wrapper_header wrapper;
    if (whole.size == TBP_IMAGE_UNSIZED && starts_with(whole, &(uint32_t){WRAPPER_MAGIC})) {
        memcpy(&wrapper, whole.data, sizeof wrapper);
        if (wrapper.version == WRAPPER_OF_LINKED_UNITS)
            return tbp_fail(diag, "it was compiled separately (-rdc)");
        if (!wrapper.fatbin)
            return damaged("fatbin", diag);
        return read_fatbin((region){wrapper.fatbin, TBP_IMAGE_UNSIZED}, image, diag);
    }
    if (starts_with(whole, &(uint32_t){FATBIN_MAGIC}))
        return read_fatbin(whole, image, diag);
    if (starts_with(whole, ELFMAG))
        return read_cubin(whole, false, image, diag);
    whole.size = strnlen(whole.data, TBP_MIN(whole.size, (size_t)PTX_SIZE_MAX + 1));
    return keep(image, (tbp_image_ptx){0}, whole, diag);
}

bool tbp_image_read(const void *data, size_t size, tbp_image *image, tbp_diag *diag)
{
    *image = (tbp_image){0};
    if (read_any((region){data, size}, image, diag) &&
        (image->count || tbp_fail(diag, "it has no PTX; compile with -arch=sm_NN or -lineinfo")))
        return true;
    tbp_image_free(image);
    return false;
}

void tbp_image_free(tbp_image *image)
{
    for (size_t i = 0; i < image->count; i++) {
        free(image->items[i].data);
        free(image->items[i].problem);
        tbp_ptx_free(&image->items[i].module);
    }
    free(image->items);
    *image = (tbp_image){0};
}

/* Loaded by name, since machines with GPUs have these libraries more often than their headers. */
static int (*lz4)(const char *from, char *to, int size, int capacity);
static size_t (*zstd)(void *to, size_t capacity, const void *from, size_t size);

static void *load_function(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW);
    return handle ? dlsym(handle, name) : NULL;
}

static void load_decompressors(void)
{
    lz4 = load_function("liblz4.so.1", "LZ4_decompress_safe");
    zstd = load_function("libzstd.so.1", "ZSTD_decompress");
}

void tbp_image_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_decompressors);
}

static bool decompress(const tbp_image_ptx *ptx, char *plain, tbp_diag *diag)
{
    bool is_lz4 = ptx->packing == TBP_PACKED_LZ4;
    tbp_image_prepare();
    if (is_lz4 ? !lz4 : !zstd)
        return tbp_fail(diag, "unpacking its PTX needs %s; install it",
                        is_lz4 ? "liblz4" : "libzstd");
    size_t size = is_lz4 ? (size_t)lz4(ptx->data, plain, (int)ptx->size, (int)ptx->plain_size)
                         : zstd(plain, ptx->plain_size, ptx->data, ptx->size);
    return size == ptx->plain_size || damaged("compressed PTX", diag);
}

static bool unpack(tbp_image_ptx *ptx, tbp_diag *diag)
{
    for (size_t i = 0; ptx->packing == TBP_PACKED_LINES && i < ptx->size; i++)
        if (!ptx->data[i])
            ptx->data[i] = '\n';
    if (ptx->packing != TBP_PACKED_LZ4 && ptx->packing != TBP_PACKED_ZSTD)
        return tbp_ptx_parse(ptx->data, ptx->size, &ptx->module, diag);
    char *plain = tbp_alloc(ptx->plain_size, 1, diag);
    bool ok = plain && decompress(ptx, plain, diag) &&
              tbp_ptx_parse(plain + ptx->start, ptx->end - ptx->start, &ptx->module, diag);
    free(plain);
    return ok;
}

static bool parse_once(tbp_image_ptx *ptx, tbp_diag *diag)
{
    if (ptx->problem)
        return tbp_fail(diag, "%s", ptx->problem);
    if (ptx->module.source || unpack(ptx, diag))
        return true;
    ptx->problem = strdup(diag->error);
    return false;
}

const tbp_ptx_module *tbp_image_module(tbp_image *image, unsigned ptx_arch, unsigned binary_arch,
                                       tbp_diag *diag)
{
    const tbp_ptx_module *found = NULL;
    tbp_set_error(diag, "it has no PTX for compute_%u, from which its code was built", ptx_arch);
    for (size_t i = 0; i < image->count; i++) {
        tbp_image_ptx *ptx = &image->items[i];
        if ((ptx->arch && ptx->arch != ptx_arch) || (ptx->outranked && binary_arch == ptx_arch) ||
            (ptx->specific && binary_arch / 10 != ptx_arch / 10))
            continue;
        if (!parse_once(ptx, diag) || ptx->module.arch != ptx_arch)
            continue;
        if (!found || (ptx->specific && binary_arch == ptx_arch))
            found = &ptx->module;
    }
    return found;
}
