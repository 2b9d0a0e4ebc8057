// When a file starts, and whose it is. EDF has free text where EDF+ has subfields, and strict
// readers refuse the one in place of the other.
#include "cli/formats/edf/edf.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char MONTHS[] = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC";

#define DATE                                                                                       \
    "(0[1-9]|[12][0-9]|3[01])-(JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)-(1[89]|20)[0-9]{"  \
    "2}"

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        end_without_memory();
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

// Up to three numbers, between any marks.
static int take_numbers(const char *text, int *numbers) {
    int count = 0;
    for (char *end = NULL; count < 3 && (text = strpbrk(text, "0123456789")); text = end)
        numbers[count++] = (int)strtol(text, &end, 10);
    return count;
}

// Two digits stand for 1985 to 2084.
static bool is_date(struct tm date) {
    const struct tm stated = date;
    timegm(&date);
    return date.tm_mday == stated.tm_mday && date.tm_mon == stated.tm_mon && date.tm_year >= 85 &&
           date.tm_year < 185;
}

static bool find_date(const edf_file *file, struct tm *start) {
    int date[3] = {0};
    const bool is_complete = take_numbers(file->fields[EDF_DATE], date) == 3;
    *start = (struct tm){.tm_mday = date[0],
                         .tm_mon = date[1] - 1,
                         .tm_year = date[2] + (date[2] < 85    ? 100
                                               : date[2] < 100 ? 0
                                                               : -1900)};
    if ((is_complete && is_date(*start)) ||
        (strptime(file->fields[EDF_RECORDING], "Startdate %d-%b-%Y", start) && is_date(*start)))
        return true;
    *start = (struct tm){.tm_mday = 1, .tm_year = 85};
    return false;
}

// EDF+ spells the date once more, after "Startdate ".
static const char *spelled_date(struct tm date) {
    return keep_text("%02d-%.3s-%d", date.tm_mday, MONTHS + 3 * (size_t)date.tm_mon,
                     date.tm_year + 1900);
}

static const char *with_date(const char *field, struct tm date) {
    const char *rest = strptime(field, "Startdate %d-%b-%Y", &(struct tm){0});
    return rest ? keep_text("Startdate %s%s", spelled_date(date), rest) : field;
}

static void make_subfields(const char *date, edf_file *file) {
    const char *patient = file->fields[EDF_PATIENT];
    const char *session = file->fields[EDF_RECORDING];
    if (!matches(patient, "^[^ ]{1,60} [MFX] (X|" DATE ") [^ ]+( +[^ =]*=?[^ =]*)*$")) {
        char *name = keep_text("%s", *patient ? patient : "X");
        for (char *blank = name; (blank = strchr(blank, ' '));)
            *blank = '_';
        file->fields[EDF_PATIENT] = keep_text("X X X %s", name);
    }
    if (!matches(session, "^Startdate (X|" DATE ") [^ ]+ [^ ]+ [^ ]"))
        file->fields[EDF_RECORDING] =
            keep_text("Startdate %s X X X%s%s", date, *session ? " " : "", session);
    if ((*patient && patient != file->fields[EDF_PATIENT]) ||
        (*session && session != file->fields[EDF_RECORDING]))
        NOTE("EDF+ has subfields in place of free text, so the patient is \"%s\" and the "
             "recording \"%s\".",
             file->fields[EDF_PATIENT], file->fields[EDF_RECORDING]);
}

void edf_identify(double seconds_later, bool is_plus, edf_file *file, name_list *changes) {
    struct tm start;
    int clock[3] = {0};
    const bool has_date = find_date(file, &start);
    const bool has_time = take_numbers(file->fields[EDF_TIME], clock) >= 2 && clock[0] < 24 &&
                          clock[1] < 60 && clock[2] <= 60;
    if (!has_date || !has_time)
        NOTE("The start \"%s %s\" is no date and time; 01.01.85 and 00.00.00 stand for what is "
             "unknown.",
             file->fields[EDF_DATE], file->fields[EDF_TIME]);
    const char *session = file->fields[EDF_RECORDING];
    if (is_plus && strcmp(with_date(session, start), session) != 0)
        NOTE("\"%s\" gets the header's date, %s.", session, spelled_date(start));
    const time_t later = timegm(&start) +
                         has_time * (3600L * clock[0] + 60L * clock[1] + clock[2]) +
                         (time_t)fmax(fmin(seconds_later, 1e9), -1e8);
    gmtime_r(&later, &start);
    file->fields[EDF_DATE] =
        keep_text("%02d.%02d.%02d", start.tm_mday, start.tm_mon + 1, start.tm_year % 100);
    file->fields[EDF_TIME] = keep_text("%02d.%02d.%02d", start.tm_hour, start.tm_min, start.tm_sec);
    if (is_plus || seconds_later != 0)
        file->fields[EDF_RECORDING] = with_date(session, start);
    for (int round = 0; round < 2; round++) { // the subfields may make a text too long
        for (int f = EDF_PATIENT; f <= EDF_RECORDING; f++)
            file->fields[f] = edf_field(file->fields[f], EDF_TEXT_WIDTH, changes);
        if (is_plus && round == 0)
            make_subfields(has_date ? spelled_date(start) : "X", file);
    }
}
