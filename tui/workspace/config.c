#include "tui/workspace/config.h"

#include "core/base/text.h"
#include "core/io/ini.h"
#include "core/io/number.h"
#include "core/io/path.h"

static bool take_entry(void *context, const char *section, const char *key, const char *value,
                       tbp_diag *diag)
{
    user_config *into = context;
    double speed;
    if (tbp_same_key(section, "keys"))
        return keymap_bind(&into->keys, key, value, diag);
    if (tbp_same_key(key, "mouse"))
        return tbp_ini_switch(value, &into->mouse, diag);
    if (tbp_same_key(key, "ascii"))
        return tbp_ini_switch(value, &into->ascii, diag);
    if (tbp_same_key(key, "theme")) {
        into->theme = format_short("%s", value);
        return true;
    }
    if (tbp_same_key(key, "simulator")) {
        snprintf(into->simulator, sizeof into->simulator, "%s", value);
        return true;
    }
    if (!tbp_same_key(key, "speed"))
        return tbp_fail(
            diag, "\"%s\" is no setting; use theme, mouse, ascii, speed, simulator or [keys]", key);
    if (!tbp_parse_real(value, &speed) || speed < 1)
        return tbp_fail(diag, "the speed must be a number from 1");
    into->speed = speed;
    return true;
}

bool user_config_load(user_config *loaded, tbp_diag *diag)
{
    *loaded =
        (user_config){.mouse = true,
                      .speed = DEFAULT_SPEED,
                      .simulator = "accel-sim.out -config gpgpusim.config -config trace.config"};
    if (!keymap_init(&loaded->keys, diag))
        return false;

    TBP_AUTOFREE char *path = user_path(CONFIG_HOME, "config.ini", diag);
    if (path && tbp_path_exists(path)) {
        TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
        if (!stream || !tbp_ini_read(stream, TBP_INI_LENIENT, take_entry, loaded, diag))
            tbp_warn(diag, "%s", diag->error);
    }
    return true;
}

void user_config_free(user_config *loaded)
{
    free(loaded->keys.items);
}
