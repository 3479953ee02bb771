#include "core/session/space_document.h"

#include "core/io/inputs.h"

static bool load(tbp_space_document *doc, const char *path, tbp_column_choice columns,
                 bool needs_response, tbp_diag *diag)
{
    doc->table = tbp_mark_input(path, diag) ? tbp_space_table_load(path, diag) : NULL;
    if (!doc->table)
        return false;

    columns.needs_no_response = !needs_response && tbp_can_rate(doc->table, &(tbp_diag){0});
    doc->space = tbp_space_new(doc->table, &columns, diag);
    return doc->space != NULL;
}

static bool load_test(tbp_space_document *doc, const char *path, tbp_diag *diag)
{
    doc->test_table = tbp_mark_input(path, diag) ? tbp_space_table_load(path, diag) : NULL;
    if (doc->test_table)
        doc->test = tbp_space_like(doc->space, doc->test_table, diag);
    return doc->test != NULL;
}

tbp_space_document *tbp_space_open(const char *path, const char *test, tbp_column_choice columns,
                                   bool needs_response, tbp_diag *diag)
{
    tbp_space_document *doc = tbp_alloc(1, sizeof *doc, diag);
    if (doc && load(doc, path, columns, needs_response, diag) &&
        (!test || load_test(doc, test, diag)))
        return doc;

    tbp_space_document_free(doc);
    return NULL;
}

void tbp_space_document_free(tbp_space_document *doc)
{
    if (!doc)
        return;
    tbp_carving_free(doc->carving);
    tbp_space_free(doc->test);
    tbp_space_free(doc->space);
    tbp_space_table_free(doc->test_table);
    tbp_space_table_free(doc->table);
    free(doc);
}

bool tbp_space_rate(tbp_space_document *doc, const char *gpu, bool is_faithful, tbp_diag *diag)
{
    if (tbp_gpu_load(gpu ? gpu : TBP_DEFAULT_GPU, &doc->gpu, diag))
        doc->carving = tbp_carving_new(doc->space, &doc->gpu, is_faithful, diag);
    return doc->carving != NULL;
}
