#include "tui/commands/command.h"
#include "tui/workspace/config.h"

enum { ACTION, KEYS, HELP, COUNT };

static cell get(const void *data, size_t row, int index)
{
    if (index == KEYS)
        return (cell){.own = keymap_keys(data, (action_id)row, ANY_NUMBER)};
    return text_cell(index == ACTION ? actions[row].name : actions[row].help);
}

static int run(const invocation *call, tbp_diag *diag)
{
    static const column columns[COUNT] = {
        [ACTION] = {"action", "action", AS_TEXT, 0},
        [KEYS] = {"keys", "keys", AS_TEXT, 0},
        [HELP] = {"help", "what it does", AS_TEXT, 0},
    };
    static const table_kind kind = {"keys", columns, COUNT, get};
    TBP_AUTO(user_config) loaded = {0};
    bool ok = user_config_load(&loaded, diag) &&
              print_table(call, &(table){&kind, &loaded.keys, ACTION_COUNT, NULL}, diag);
    return exit_status(ok);
}

const command keys_command = {
    .name = "keys",
    .usage = "",
    .summary = "list the browser's actions and their keys",
    .example = "keys",
    .options = FORMAT_OPTIONS,
    .run = run,
};
