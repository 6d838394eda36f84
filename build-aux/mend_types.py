"""Mend the types that Thrift's c_glib generator wrote.

Usage: mend_types.py PATH_WITHOUT_EXTENSION OUTPUT_FOLDER

Each function mends one fault. tests/unit/test_wire.c fails if a later generator writes code
that one of them no longer matches.
"""

import re
import sys
from pathlib import Path

FUNCTION = re.compile(r"^(?:static )?\w+ ?\n(\w+) ?\(.*?\n}\n", re.MULTILINE | re.DOTALL)


def drop_unused(source: str) -> str:
    """Properties and result structs are half the compile time, and icelatch uses neither."""
    unused = re.compile(r"\w+_[gs]et_property|hms_(metastore|admin)_\w+_result_\w+")
    source = FUNCTION.sub(lambda found: "" if unused.fullmatch(found[1]) else found[0], source)
    source = re.sub(r"  gobject_class->[gs]et_property = .*\n", "", source)
    return re.sub(r"  g_object_class_install_property\n[^;]*;\n", "", source)


def chain_finalizers(source: str) -> str:
    chain = "  G_OBJECT_CLASS (g_type_class_peek_static (G_TYPE_OBJECT))->finalize (object);\n}\n"
    source = FUNCTION.sub(
        lambda found: found[0][:-2] + chain if found[1].endswith("_finalize") else found[0], source
    )
    # Destroying empties a map that something else may still share.
    return source.replace("g_hash_table_destroy (tobject", "g_hash_table_unref (tobject")


def mend_reader(reader: str, initializer: str) -> str:
    """Make an inner struct only when it arrives, and count what each struct costs."""
    for field, type_macro in re.findall(r"object->(\w+) = g_object_new \((\w+),", initializer):
        member = f"this_object->{field}"
        made = f"{member} ? {member} : ({member} = g_object_new ({type_macro}, NULL))"
        reader = reader.replace(f"THRIFT_STRUCT ({member})", f"THRIFT_STRUCT (({made}))")
    containers = 320 * initializer.count("g_hash_table_new") + 48 * initializer.count("array_new")
    return reader.replace(
        "thrift_protocol_read_struct_begin (protocol, &name, error)",
        f"wire_protocol_begin_struct (protocol, sizeof *this_object + {containers}, error)",
    )


def mend_readers(source: str) -> str:
    functions = {found[1]: found[0] for found in FUNCTION.finditer(source)}

    def mend(found: "re.Match[str]") -> str:
        initializer = functions.get(re.sub(r"_read$", "_instance_init", found[1]), "")
        return mend_reader(found[0], initializer) if found[1].endswith("_read") else found[0]

    source = FUNCTION.sub(mend, source)
    return re.sub(r"  object->\w+ = g_object_new \(\w+, NULL\);\n", "", source)


def free_on_failure(reader: str) -> str:
    """A read that fails inside a map or a nested list leaks what it had read of the entry."""
    reader = re.sub(r"gchar \* ((?:key|val)\d+) = NULL", r"g_autofree gchar * \1 = NULL", reader)
    reader = re.sub(r"(\w+\* (?:val|_elem)\d+ = g_new \()", r"g_autofree \1", reader)
    reader = re.sub(r" *g_free \(_elem\d+\);\n", "", reader)
    reader = re.sub(r"GPtrArray \* (\w+\d) = g_ptr", r"g_autoptr(GPtrArray) \1 = g_ptr", reader)
    reader = re.sub(r"\(gpointer\) ((?:key|val)\d+)", r"g_steal_pointer (&\1)", reader)
    reader = re.sub(r"(g_ptr_array_add \(.*, )(_elem\d+)\)", r"\1g_steal_pointer (&\2))", reader)
    # A binary field that is sent twice is freed as if it were a string.
    for field in re.findall(r"(this_object->\w+) = g_byte_array_new", reader):
        reader = reader.replace(f"g_free({field})", f"g_byte_array_unref ({field})")
    return reader


def register_types_once(source: str) -> str:
    """Two threads that meet a type at once would both register it."""
    source = source.replace("static GType type = 0;", "static gsize type = 0;")
    source = source.replace("if (type == 0)", "if (g_once_init_enter (&type))")
    return re.sub(
        r"type = (g_type_register_static [^;]*);", r"g_once_init_leave (&type, \1);", source
    )


def name_missing_fields(source: str) -> str:
    return re.sub(
        r'(if \(!isset_(\w+)\)[^"]*)"missing field"',
        r'\1"the required field \2 is missing"',
        source,
    )


def order_map_keys(source: str) -> str:
    """Keys are gathered in quadratic time, onto the stack, in no order. Digests need an order."""
    return re.sub(
        r"( +)(\w+) \*\* keys;\n(.*?write_\w+_begin \(protocol, (\w+),.*?xfer \+= ret;\n)"
        r"\s*if \(([^\n]*)\)\n\s*g_hash_table_foreach.*?g_list_free \(key_list\);",
        r"\1g_autofree \2 ** keys = NULL;\n\3"
        r"\1keys = wire_map_keys (\5, \4, &key_count);",
        source,
        flags=re.DOTALL,
    )


def inline_writers(source: str) -> str:
    source = source.replace("thrift_protocol_write_", "wire_write_")
    return source.replace("thrift_struct_write", "wire_write_struct")


def mend_source(source: str) -> str:
    source = mend_readers(chain_finalizers(drop_unused(register_types_once(source))))
    source = FUNCTION.sub(
        lambda found: free_on_failure(found[0]) if found[1].endswith("_read") else found[0], source
    )
    source = source.replace("thrift_protocol_skip", "wire_protocol_skip")
    source = inline_writers(order_map_keys(name_missing_fields(source)))
    return '#include "wire/protocol.h"\n#include "wire/writers.h"\n' + source


def mend_header(header: str) -> str:
    cleanup = r"\g<0>\nG_DEFINE_AUTOPTR_CLEANUP_FUNC (\1, g_object_unref)"
    return re.sub(r"typedef struct _(\w+) \1(?<!Class);", cleanup, header)


def main() -> None:
    stem, folder = Path(sys.argv[1]), Path(sys.argv[2])
    for suffix, mend in ((".c", mend_source), (".h", mend_header)):
        raw = stem.with_suffix(suffix)
        (folder / raw.name).write_text(mend(raw.read_text()))


if __name__ == "__main__":
    main()
