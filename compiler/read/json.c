#include "read/json.h"

#include "read/builder.h"
#include "read/number.h"
#include "read/scanner.h"

static void parse_literal(Scanner *scanner, Json *json)
{
    const Scanner start = *scanner;
    Word word;
    double number = 0;
    scan_literal(scanner, "a JSON value", &word);
    if (string_equal(word.text, "null")) {
        return;
    }
    if (!string_equal(word.text, "true") && !string_equal(word.text, "false") &&
        !parse_float(word.text, &number)) {
        scan_fail(&start, "a JSON value");
    }
    json->kind = JSON_LITERAL;
    json->text = string_copy(word.text, word.length);
}

static Json *parse_value(Scanner *scanner, int depth)
{
    Json *json = NEW(Json);
    *json = (Json){.place = scanner_place(scanner), .text = ""};
    check_nesting(json->place, depth);
    if (scan_accept(scanner, '[')) {
        json->kind = JSON_ARRAY;
        while (scan_another(scanner, ']', json->items.count)) {
            LIST_PUSH(json->items, parse_value(scanner, depth + 1));
        }
    } else if (scan_accept(scanner, '{')) {
        json->kind = JSON_OBJECT;
        while (scan_another(scanner, '}', json->items.count)) {
            const char *key = scan_string(scanner);
            scan_expect(scanner, ':');
            Json *member = parse_value(scanner, depth + 1);
            member->key = key;
            LIST_PUSH(json->items, member);
        }
    } else if (scanner_peek(scanner) == '"') {
        json->kind = JSON_STRING;
        json->text = scan_string(scanner);
    } else {
        parse_literal(scanner, json);
    }
    return json;
}

const Json *json_parse(Place origin, FileContents text)
{
    check_file_size(origin, text.length, READ_MAX_JSON_BYTES);
    Scanner scanner = scanner_start(origin, text);
    const Json *json = parse_value(&scanner, 0);
    scan_expect_end(&scanner);
    return json;
}

static void expect_kind(const Json *json, const char *what, JsonKind kind)
{
    static const char *const names[] = {"null", "a string", "a number", "an array", "an object"};
    if (json->kind != kind && json->kind != JSON_NULL) {
        fail_at(json->place, "expected %s%s, but found %s", names[kind], what, names[json->kind]);
    }
}

const Json *json_member(const Json *object, const char *key)
{
    expect_kind(object, "", JSON_OBJECT);
    for (int i = 0; i < object->items.count; i++) {
        if (string_equal(object->items.items[i]->key, key)) {
            return object->items.items[i];
        }
    }
    return duplicate(&(Json){.place = object->place, .key = key, .text = ""}, sizeof(Json));
}

const Json *json_member_of_kind(const Json *object, const char *key, JsonKind kind)
{
    const Json *member = json_member(object, key);
    expect_kind(member, string_format(" for \"%s\"", key), kind);
    return member;
}
