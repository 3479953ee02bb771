/* Every view against its saved screen. `make update-screens` saves them anew. */
#include "tests/tui/driver.h"

static const struct {
    const char *name, *keys;
} scenes[] = {
    {"kernels", ""},
    {"launches", "2 n n n n n n n n n n n n n n"},
    {"clusters", "j Enter G"},
    {"blocks", "j j Enter j j j Enter"},
    {"plan", "5"},
    {"explain", "j 6"},
    {"tuning", "j Enter G t Right"},
    {"why", "Enter j y"},
    {"dial", "D Right"},
    {"phases", "8 n"},
};

static void check_scenes(int width, int height, bool unicode)
{
    const char *all = "";
    for (size_t i = 0; i < TBP_COUNT_OF(scenes); i++) {
        start("", width, height);
        app->work.screen.unicode = unicode;
        settle();
        press(scenes[i].keys);
        all = text_of("%s=== %s\n%s", all, scenes[i].name, screen());
    }
    for (const char *at = all; !unicode && *at; at++)
        require((unsigned char)*at < 0x80);
    const char *path = source_path(
        text_of("tests/screens/%dx%d-%s.txt", width, height, unicode ? "utf8" : "ascii"));
    if (getenv("TBPOINT_UPDATE_SCREENS"))
        write_text(path, all);
    const char *saved = read_text(path, NULL);
    for (int line = 1; *all || *saved; line++) {
        size_t length = strcspn(all, "\n") + (*all != '\0');
        if (!length || strncmp(all, saved, length) != 0)
            stop_test(path, line, "saved: %.*s\nshown: %.*s", (int)strcspn(saved, "\n"), saved,
                      (int)length, all);
        all += length;
        saved += length;
    }
}

TEST(small_utf8)
{
    check_scenes(80, 24, true);
}

TEST(small_ascii)
{
    check_scenes(80, 24, false);
}

TEST(large_utf8)
{
    check_scenes(160, 50, true);
}

TEST(large_ascii)
{
    check_scenes(160, 50, false);
}

RUN_TESTS(BROWSER_CASE(small_utf8), BROWSER_CASE(small_ascii), BROWSER_CASE(large_utf8),
          BROWSER_CASE(large_ascii))
