"""What the account in a store's URL means, as a database server sees it."""

import pytest

from support.icelatch import run_icelatch

PASTED = ["p@ss", "a:b", "a/b", "a#b", "a?b=c&d", "@:/#?@", "[a b]+é", "100%", "%zz", "a%00"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((password, password) for password in PASTED),
        ("a%41", "aA"),
        ("a%41%", "a%41%"),
        ("a%2541", "a%41"),
        ("%40@%2f/%C3%A9", "@@//é"),
    ],
)
def test_a_password_is_decoded_only_if_all_its_escapes_are_whole(
    database, server_store, db_name, written, meant
):
    server_store.new_user(f"{db_name}@corp", "ALL", meant)

    def check(user, password):
        return run_icelatch("schema", "check", "--store", server_store.url_as(user, password))

    # The user is decoded by itself, whatever the password holds.
    for user in [f"{db_name}@corp", f"{db_name}%40corp"]:
        result = check(user, written)
        assert result.returncode == 0, result.stderr
    assert database.DENIED in check(f"{db_name}@corp", f"{written}x").stderr


def test_an_unknown_user_is_denied_whichever_plugin_the_server_tries(database, server_store):
    for number in range(20):
        url = server_store.url_as(f"nobody{number}", "secret")
        assert database.DENIED in run_icelatch("schema", "check", "--store", url).stderr
