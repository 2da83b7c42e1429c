"""A `$ref` is followed in each form that JSON Schema allows."""

import pytest

from interfaze_core import OutputSchema
from interfaze_core.results import ground

FORMS = {
    "#/$defs/a~1b": lambda target: {"a/b": target},
    "#/$defs/a%20b": lambda target: {"a b": target},
    "#/$defs/a/anyOf/0": lambda target: {"a": {"anyOf": [target]}},
    "#kind": lambda target: {"a": {"$anchor": "kind", **target}},
}


@pytest.mark.parametrize("reference", FORMS)
def test_a_root_that_refers_to_a_list_is_wrapped(reference):
    assert OutputSchema(
        {"$ref": reference, "$defs": FORMS[reference]({"type": "array"})}
    ).is_wrapped


def status_of_kind(reference, definitions):
    schema = {"properties": {"kind": {"$ref": reference}}, "$defs": definitions}
    read = [{"name": "ocr", "result": {"extracted_text": "Rent 950"}}]
    return ground({"kind": "lease"}, read, schema=schema)["kind"].status


@pytest.mark.parametrize("reference", FORMS)
def test_an_enum_behind_a_reference_is_not_looked_for(reference):
    assert status_of_kind(reference, FORMS[reference]({"enum": ["lease"]})) == "unchecked"


@pytest.mark.parametrize("reference", ["#/$defs/b", "#/$defs/a/enum/x", "#other", "other.json"])
def test_a_reference_to_nothing_says_nothing(reference):
    assert status_of_kind(reference, {"a": {"enum": ["lease"]}}) == "not_found"
