#include "tests/cli/command.h"

#include <stdio.h>

SUITE(tables);

enum {
    ROWS = 120
};

typedef struct {
    const char *above;
    const char *row; // T is the time, N the row's number, and A, B and C the channels
    const char *number_format;
    bool decimal_comma;
    const char *first_name;
} spelling;

static void write_table(const polyad_tensor *x, const spelling *style) {
    FILE *file = fopen(scratch("table.txt"), "wb");
    cr_assert(file);
    fputs(style->above, file);
    for (int t = 0; t < ROWS; t++) {
        for (const char *at_letter = style->row; *at_letter; at_letter++) {
            char text[64] = {*at_letter};
            if (strchr("ABC", *at_letter))
                snprintf(text, sizeof text, style->number_format, at(x, t, *at_letter - 'A'));
            if (*at_letter == 'T')
                snprintf(text, sizeof text, "%.3f", t / 256.0);
            if (*at_letter == 'N')
                snprintf(text, sizeof text, "%d", t);
            if (style->decimal_comma && strchr(text, '.'))
                *strchr(text, '.') = ',';
            fputs(text, file);
        }
    }
    fclose(file);
}

Test(tables, every_usual_spelling_gives_the_clean_result) {
    static const spelling STYLES[] = {
        {.above = "",
         .row = "A B C\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "ch1"},
        {.above = "",
         .row = "  T\tA   B  C \r\n",
         .number_format = "%.17g",
         .decimal_comma = false,
         .first_name = "ch1"},
        {.above = "\xef\xbb\xbftime,Fp1,Fp2,Cz\r\n",
         .row = "T,A,B,C,\r\n",
         .number_format = "%.10e",
         .decimal_comma = false,
         .first_name = "Fp1"},
        {.above = "Subject 7;;;\n\nt;Fp1;Fp2;Cz\ns;uV;uV;uV\n",
         .row = "T;A;B;C\r;;;\r",
         .number_format = "%.4f",
         .decimal_comma = true,
         .first_name = "Fp1"},
        {.above = "\"a, \"\"left\"\"\",\"b\nc\",d\n",
         .row = "\"A\",\"B\",\"C\"\n",
         .number_format = "%.4f",
         .decimal_comma = true,
         .first_name = "a, \"left\""},
        {.above = "# made by hand\n# x y z\n",
         .row = "A B C\n% a remark\n",
         .number_format = "%+.4f",
         .decimal_comma = false,
         .first_name = "x"},
        {.above = ",0,1,2\n",
         .row = "N,A,B,C\n",
         .number_format = "%.12g",
         .decimal_comma = false,
         .first_name = "0"},
        {.above = "0,1,2\n",
         .row = "A, B, C\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "0"},
        {.above = "\"u\" \"v\" \"w\"\n",
         .row = "\"N\" A B C\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "u"},
        {.above = "stamp\tp\tq\tr\tnote\n",
         .row = "2026-01-01 10:00:T\tA\tB\tC\tok\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "p"},
        {.above = "date,101,205,317\n",
         .row = "2026-01-N,A,B,C\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "101"},
        {.above = ",time,a,b,c\n",
         .row = "7,T,A,B,C\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "a"},
        {.above = "Device,Acme,v2\na,b,c\n",
         .row = "A,B,C\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "a"},
        {.above = "a b c\nmV mV mV\n",
         .row = "A B C\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "a"},
        {.above = "p,state,q,r,Time (s)\n",
         .row = "A,rest,B,C,T\n",
         .number_format = "%.4f",
         .decimal_comma = false,
         .first_name = "p"},
    };
    const polyad_tensor *x = mixed(independent_sources(ROWS, 3), mixing_of_condition(3, 3, 3));
    EACH_INDEX (index, x)
        put(x, index, round(creal(get(x, index)) * 1e4) / 1e4);
    polyad_ica *expected = empty_model();
    OK(polyad_ica_fit(x, NULL, expected));
    for (size_t i = 0; i < sizeof STYLES / sizeof *STYLES; i++) {
        write_table(x, &STYLES[i]);
        expect_success(RUN("ica", "table.txt", "--out", "out", "--force"));
        polyad_ica *model = empty_model();
        OK(polyad_ica_load("out", model));
        cr_assert_str_eq(model->channel_names[0], STYLES[i].first_name, "spelling %zu", i);
        SAME(&model->mean, &expected->mean, 0);
        SAME(&model->unmixing, &expected->unmixing, 1e-6);
    }
}

Test(tables, few_decimals_or_digits_add_no_component) {
    const polyad_tensor *x = mixed(independent_sources(ROWS, 2), mixing_of_condition(3, 2, 3));
    for (int i = 0; i < 2; i++) {
        write_table(
            x, &(spelling){.above = "", .row = "A,B,C\n", .number_format = i ? "%.3f" : "%.4g"});
        const outcome result = RUN("ica", "table.txt", "--out", "out", "--force");
        CHECK(strstr(result.output, "rank 2") && strstr(result.output, "2 of 3 directions"));
    }
}

Test(tables, a_fault_is_named_with_its_place) {
    static const char *const CASES[][2] = {
        {"1.5,2\n3,NaN\n5,6\n7,8\n", "line 2, column 2: \"NaN\""},
        {"a,b,c\nx1.5,2,3\n3,4,5\n5,6,7\n7,8,9\n", "line 2, column 1"},
        {"1.5,,3\n3,4,5\n5,6,7\n7,8,9\n", "line 1, column 2 is empty"},
        {"1.5 2 3\n3 4 5\n5 6 7\n7 8", "line 4 has 2 cells"},
        {"1.5 2\n3 4 5\n5 6\n7 8", "line 2 has 3 cells"},
        {"1.5 2\n3 1e999\n5 6\n7 8", "line 2, column 2"},
        {"1,234\t999\n12\t2,345\n7\t8\n", "--decimal"},
        {"\xb5V,b\n1.5,2\n3,1\n2,7\n", "UTF-8"},
        {"1.234\t999\n12\t2.345\n7\t8\n", "--decimal"},
        {"1.5,2,1\n#NAME?,4,1\n5,6,2\n7,8,0\n", "line 2, column 1"},
        {"1.5,,\n3,4,1\n5,6,2\n7,8,0\n", "line 1, column 2 is empty"},
        {"a,b\n", "no row of numbers"},
        {"", "empty"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_file("table.txt", CASES[i][0], strlen(CASES[i][0]));
        expect_failure(RUN("ica", "table.txt", "--out", "out"), CASES[i][1]);
    }
}

Test(tables, grouped_thousands_and_a_header_of_numbers_are_read_as_meant) {
    const char text[] = "400;410\n48 564,5;1'000\n1.435,5;3\xc2\xa0"
                        "000\n10 000;5 000\n";
    write_file("table.txt", text, sizeof text - 1);
    expect_success(RUN("ica", "table.txt", "--out", "out", "--header", "yes"));
    NEAR(item(load("out/mean.npy"), 0), 20000, 1e-10);
    NEAR(item(load("out/mean.npy"), 1), 3000, 1e-10);
}
