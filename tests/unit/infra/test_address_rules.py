from ipaddress import ip_address

import pytest

from vivavoce_orchestrator.infra.address_rules import AddressRule

NOT_PUBLIC = [
    *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1"),
    *("0.0.0.0", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1", "fd00::1", "ff02::1"),
    *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::127.0.0.1", "fec0::1"),
]


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_address_that_is_not_public_is_refused(address):
    assert not AddressRule().allows("files.example.com", ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_address_is_allowed(address):
    assert AddressRule().allows("files.example.com", ip_address(address))


def test_operator_can_allow_networks_and_names():
    rule = AddressRule.allowing(["10.1.0.0/16", "Minio", "*.svc.local"])
    elsewhere = ip_address("10.2.0.1")
    assert rule.allows("any", ip_address("10.1.2.3"))
    assert rule.allows("minio.", elsewhere)
    assert rule.allows("files.svc.local", elsewhere)
    assert not rule.allows("notminio", elsewhere)
    assert not rule.allows("evilsvc.local", elsewhere)


def test_entry_that_is_neither_is_named():
    with pytest.raises(ValueError, match="http://minio"):
        AddressRule.allowing(["http://minio"])
