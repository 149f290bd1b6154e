"""deploy/nginx.conf in a real nginx, before two stand-ins that answer with their own port."""

import re
import subprocess
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import requests

from tests.hosting.servers import nginx


class Replica(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(self.server.server_port).encode())


@pytest.fixture(scope="module")
def ports():
    with ExitStack() as stack:
        servers = [stack.enter_context(HTTPServer(("127.0.0.1", 0), Replica)) for _ in range(2)]
        for server in servers:
            Thread(target=server.serve_forever, args=[0.01]).start()
            stack.callback(server.shutdown)
        yield [str(server.server_port) for server in servers]


def visitor():
    session = requests.Session()
    session.trust_env = False
    return session


def test_the_address_without_its_slash_keeps_a_visitor_on_their_replica(tmp_path, ports):
    with nginx(tmp_path, ports) as url, visitor() as student:
        first = student.get(f"{url}/").text
        again = student.get(f"{url}?dataset=diabetes")
        assert again.url == f"{url}/?dataset=diabetes"
        assert "Set-Cookie" not in again.history[0].headers
        assert again.text == student.cookies["linreg_replica"] == first


def test_new_visitors_go_to_the_replicas_in_turn_whatever_the_others_do(tmp_path, ports):
    places = []
    with nginx(tmp_path, ports) as url:
        for clicks in range(6):
            with visitor() as student:
                places.append(student.get(f"{url}/").text)
                assert all(student.get(f"{url}/").text == places[-1] for _ in range(clicks))
    assert places == ports * 3


def test_a_long_link_opens_when_another_site_is_the_default(tmp_path, ports):
    def beside_another_site(site):
        listen = re.search(r"listen [^;]*", site)[0]
        named = site.replace(listen, f"server_name stats.example; {listen}")
        return f"server {{ {listen} default_server; return 404; }}\n{named}"

    with nginx(tmp_path, ports, beside_another_site) as url, visitor() as student:
        answer = student.get(f"{url}/?features={'x' * 30_000}", headers={"Host": "stats.example"})
    assert answer.status_code == 200


def test_the_https_cookie_may_enter_an_iframe_but_is_not_partitioned(tmp_path, ports):
    """Streamlit's notes on server.xsrfCookiePartitioned say that Safari 18.5 rejects those."""
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    command = [*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    def with_https(site):
        keys = "ssl_certificate cert.pem; ssl_certificate_key key.pem"
        return re.sub(r"listen [^;]*", rf"\g<0> ssl; {keys}", site)

    with nginx(tmp_path, ports, with_https) as url, visitor() as student:
        answer = student.get(f"{url.replace('http', 'https')}/", verify=tmp_path / "cert.pem")
    marks = set(answer.headers["Set-Cookie"].split("; "))
    assert marks == {
        f"linreg_replica={answer.text}",
        *("Path=/linreg", "HttpOnly", "SameSite=None", "Secure"),
    }
