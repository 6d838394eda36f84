"""Who a node's REST door takes a caller for."""

import itertools

from support.rest import Rest, rest_port

NUMBERS = itertools.count(1)


def ask(node, token=None, method="GET", path="config", body=None, headers=None, tls=None):
    with Rest(rest_port(node), token, tls) as rest:
        return rest.request(method, path, body, headers)


def known_as(node, token=None, tls=None):
    """The owner that a new namespace gets."""
    with Rest(rest_port(node), token, tls) as rest:
        path = f"namespaces/{rest.create_namespace(f'owned{next(NUMBERS)}')}"
        owner = rest.get(path).expect()["properties"]["hive.metastore.database.owner"]
        rest.delete(path).expect(204)
        return owner


def reason_for(node, token, tls=None):
    """Why the token is refused."""
    return ask(node, token, tls=tls).refused(401, "NotAuthorizedException")
