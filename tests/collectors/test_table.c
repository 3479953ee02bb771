#include "tests/support/support.h"

static const char clean[] = "launch,kernel,grid_x,block_x,duration_ns\n"
                            "0,\"café(int, int)\",1000,256,1500000\n"
                            "1,sum,12,32,2345\n";

TEST(missing_values_are_unknown_and_missing_dimensions_are_one)
{
    tbp_profile *profile =
        import(write_text("t.csv", "kernel,grid_x,regs\na,4,\nb,2,n/a\na,1,8\n"));
    assert_int_equal(profile->launch_count, 3);
    assert_int_equal(profile->kernels.strings.count, 2);
    assert_int_equal(tbp_value(profile, 0, TBP_GRID_Z), 1);
    assert_int_equal(tbp_total(profile, TBP_BLOCKS), 7);
    assert_false(tbp_known(tbp_value(profile, 1, TBP_REGS)));
    assert_false(tbp_known(tbp_total(profile, TBP_DURATION_NS)));
}

TEST(files_as_people_save_them_equal_the_clean_one)
{
    static const char *const variants[] = {
        "\xef\xbb\xbflaunch,kernel,grid_x,block_x,duration_ns\r\n"
        "0,\"café(int, int)\",1000,256,1500000\r\n\r\n1,sum,12,32,2345",
        "Run of Tuesday;;\rLaunch;Kernel;Grid X;Block X;Duration (ns)\r"
        "1;sum;12;32;2.345\r;;;;\r0;caf\xe9(int, int);1.000;256;1.500.000\r",
        "kernel\tlaunch\tgrid_x\tblock_x\tduration_ns\t\n"
        "café(int, int)\t0,0\t1 000\t256,0\t1,5E+06\t\nsum\t1\t12\t32\t2345,4\t\n",
        "launch,kernel,grid_x,block_x,duration_ns\n"
        "0,\"café(int, int)\",1000,256,1500000\n1 ,sum ,12, 32,2345 \n",
        "launch, kernel, grid_x, block_x, duration_ns\n"
        "0.000, \"café(int, int)\", 1000.000, 256.000, 1.5e6\n1.000, sum, 12.000, 32.000, 2345\n",
        "launch,kernel,grid_x,block_x,duration_ns\n"
        "0,\"café(int, int)\",\"1,000\",256,\"1,500,000\"\n1,sum,12,32,\"2,345\"\n",
    };
    uint64_t expected = import(write_text("clean.csv", clean))->checksum;
    for (size_t i = 0; i < TBP_COUNT_OF(variants); i++)
        assert_int_equal(import(write_text("variant.csv", variants[i]))->checksum, expected);
}

TEST(utf16_is_read)
{
    static const char text[] = "\xff\xfek\0e\0r\0n\0e\0l\0\r\0\n\0\xe9\0\r\0\n";
    assert_string_equal(tbp_text(import(write_bytes("t.csv", text, sizeof text)), 0, TBP_KERNEL),
                        "é");
}

TEST(bad_launch_rows_are_named)
{
    static const char *const cases[][2] = {
        {"kernel,regs\na,x\n", "t.csv:2: regs is \"x\""},
        {"kernel,regs\na,-1\n", "0 or more"},
        {"kernel,regs\na,1.5\n", "whole number"},
        {"kernel\tregs\na\t1.000\n", "fraction or thousands"},
        {"kernel\tduration_ns\na\t1.500\n", "fraction or thousands"},
        {"kernel,regs\na,99999999999999999999\n", "overflows"},
        {"kernel,warp_insts\na,9e18\na,9e18\n", "t.csv:3: launch 1: the total of warp_insts"},
        {"kernel,regs\nf(a, b),1\n", "put quotes"},
        {"kernel,regs\na\n", "has 1 cells"},
        {"kernel,regs\n\"a,1\nb,2\n", "opened in line 2"},
        {"kernel,regs,Regs\na,1,2\n", "two columns"},
        {"kernel,regs\n,1\n", "no name"},
        {"kernel,grid_x\na,0\n", "grid_x is 0"},
        {"launch,kernel\n4,a\n4,b\n", "in line 2 too"},
        {"kernel,regs\n", "no launches"},
        {"name,regs\na,1\n", "not a profile"},
        {"", "empty"},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_fails(try_import(write_text("t.csv", cases[i][0])), cases[i][1]);
}

static tbp_profile *with_blocks(const char *rows)
{
    write_text("p/launches.csv", "launch,kernel,grid_x\n7,a,2\n9,b,1\n");
    write_text("p/blocks.csv",
               text_of("launch,block,thread_insts,warp_insts,mem_requests\n%s", rows));
    return try_import("p");
}

TEST(blocks_join_their_launch_by_its_own_number)
{
    tbp_profile *profile = with_blocks("7,1,30,3,1\n7,0,10,1,0\n");
    assert_ok(profile);
    tbp_blocks blocks;
    assert_ok(tbp_load_blocks(profile, 0, &blocks, &diag));
    assert_int_equal(blocks.columns[TBP_BLOCK_THREAD_INSTS][1], 30);
    assert_null(blocks.columns[TBP_BLOCK_BARRIERS]);
    tbp_blocks_free(&blocks);
    assert_int_equal(tbp_value(profile, 0, TBP_WARP_INSTS), 4);
    assert_near(tbp_block_variation(profile, 0), 0.5, 1e-12);
    assert_false(tbp_has_blocks(profile, 1));
    assert_contains(warnings, "1 of 2 launches have no rows");
}

TEST(a_long_block_table_reads_the_same_in_any_order)
{
    enum { BLOCKS = 2501 };
    uint64_t checksums[2];
    for (int shuffled = 0; shuffled < 2; shuffled++) {
        write_text("p/launches.csv", "kernel\na\n");
        FILE *file = fopen("p/blocks.csv", "we");
        require(file);
        fputs("launch,block,thread_insts,warp_insts,mem_requests,barriers\n", file);
        for (int row = 0; row < BLOCKS; row++) {
            int block = shuffled ? row * 7 % BLOCKS : row;
            fprintf(file, "0,%d,%d,%d,7,%s\n", block, 32 * block, block / 9,
                    block == 2000 ? "" : "1");
        }
        fclose(file);
        const tbp_profile *profile = import("p");
        assert_int_equal(tbp_value(profile, 0, TBP_THREAD_INSTS), 16 * BLOCKS * (BLOCKS - 1));
        assert_false(tbp_known(tbp_value(profile, 0, TBP_BARRIERS)));
        checksums[shuffled] = profile->checksum;
    }
    assert_int_equal(checksums[0], checksums[1]);
}

TEST(bad_block_rows_are_named)
{
    assert_fails(with_blocks("7,0,1,1,1\n"), "counts for 1 blocks, but the grid has 2");
    assert_fails(with_blocks("7,0,1,1,1\n7,0,1,1,1\n"), "blocks.csv:3: block 0 of launch 7 is rep");
    assert_fails(with_blocks("7,1,1,1,1\n7,2,1,1,1\n"), "block 0 of launch 7 is missing");
    assert_fails(with_blocks("8,0,1,1,1\n"), "launch 8 is not in");
    assert_fails(with_blocks("9,0,1,,1\n"), "warp_insts is \"\", but a value is needed");
}

RUN_TESTS(CASE(missing_values_are_unknown_and_missing_dimensions_are_one),
          CASE(files_as_people_save_them_equal_the_clean_one), CASE(utf16_is_read),
          CASE(bad_launch_rows_are_named), CASE(blocks_join_their_launch_by_its_own_number),
          CASE(a_long_block_table_reads_the_same_in_any_order), CASE(bad_block_rows_are_named))
