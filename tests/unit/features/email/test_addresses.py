import pytest

from vivavoce_common.contracts.mail_addresses import parse_address


@pytest.mark.parametrize(
    ("typed", "name", "address"),
    [
        ("Acme, Inc. <jobs@acme.example>", "Acme, Inc.", "jobs@acme.example"),
        ('"Acme, Inc." <jobs@acme.example>', "Acme, Inc.", "jobs@acme.example"),
        ('"Acme, Inc. <jobs@acme.example>"', "Acme, Inc.", "jobs@acme.example"),
        (" jobs@acme.example ", "", "jobs@acme.example"),
        (
            "İK (Acme): İşe alım<ik@straße.example>",
            "İK (Acme): İşe alım",
            "ik@xn--strae-oqa.example",
        ),
        ("ayşe@acme.example", "", "ayşe@acme.example"),
    ],
)
def test_address_is_read_as_people_type_it(typed, name, address):
    parsed = parse_address(typed)
    assert (parsed.display_name, parsed.addr_spec) == (name, address)


@pytest.mark.parametrize("typed", ["", "Acme", "a@", "@b", "a@b, c@d", "A\nBcc: x <a@b>", "a b@c"])
def test_what_is_not_one_address_is_refused(typed):
    with pytest.raises(ValueError, match="give one address"):
        parse_address(typed)
