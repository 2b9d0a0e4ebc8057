#include "cli/report/page.h"

#include "cli/run/output.h"

static const char STYLE[] =
    "body{font:14px/1.4 system-ui,sans-serif;color:#1c2330;background:#fff;margin:24px auto;"
    "padding:0 16px;max-width:1240px}"
    "h1{font-size:22px;overflow-wrap:anywhere}h2{font-size:16px;margin:14px 0 2px}p{margin:4px 0}"
    "a{color:#1f5fae}.note{color:#596273}.warning{color:#a04000}"
    "article{border-top:1px solid #d5d9e0;margin-top:14px;break-inside:avoid}"
    ".row{display:flex;flex-wrap:wrap;column-gap:24px}"
    "figure{margin:4px 0;max-width:100%}figcaption{font-size:12px;color:#596273;"
    "overflow-wrap:anywhere;width:0;min-width:100%}"
    "svg{display:block;max-width:100%;height:auto;font-size:10px}svg text{fill:#596273}"
    "path{fill:none;stroke-linejoin:round;stroke-linecap:round}.grid{stroke:#e4e7ec}.solid{fill:#"
    "1f5fae}"
    "table{border-collapse:collapse;margin:10px 0}td,th{padding:1px 12px;text-align:right}"
    "summary{cursor:pointer;margin-top:10px}details{overflow-x:auto}"
    "nav{display:grid;grid-template-columns:repeat(auto-fill,minmax(104px,1fr));gap:10px "
    "6px;margin:14px 0}"
    "nav a{color:inherit;text-decoration:none;text-align:center;font-size:12px;line-height:1.3}"
    "nav svg{margin:auto}mark{background:#fde9b8;padding:0 4px;border-radius:3px}";

void page_text(FILE *page, const char *text) {
    json_auto_t *line = json_text(text);
    for (const char *at = json_string_value(line); at && *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&' || *at == '"' || *at == '\'')
            fprintf(page, "&#%d;", *at);
        else
            putc_unlocked(*at, page);
    }
}

void page_element(FILE *page, const char *tag, const char *text) {
    fprintf(page, "<%s>", tag);
    page_text(page, text);
    fprintf(page, "</%s>", tag);
}

void page_open(FILE *page, const char *title) {
    fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>"
          "<meta name=viewport content=\"width=device-width\">",
          page);
    page_element(page, "title", title);
    fprintf(page, "<style>%s</style></head>\n<body>", STYLE);
    page_element(page, "h1", title);
}

static void list_sentences(FILE *page, const char *kind, const char *label,
                           const json_t *sentences) {
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        fprintf(page, "<p class=%s>%s: ", kind, label);
        page_text(page, json_string_value(json_array_get(sentences, i)));
        fputs("</p>\n", page);
    }
}

void page_remarks(FILE *page, const json_t *summary) {
    json_auto_t *warnings = library_sentences(summary, true);
    json_auto_t *remarks = library_sentences(summary, false);
    list_sentences(page, "warning", "Warning", warnings);
    list_sentences(page, "note", "Note", notes());
    list_sentences(page, "note", "Note", remarks);
}

void page_close(FILE *page) {
    fputs("</body></html>\n", page);
}
