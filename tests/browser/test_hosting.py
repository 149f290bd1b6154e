"""The app behind the shipped nginx file, and inside another site's iframe."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.driver import serve
from tests.browser.test_kept_work import stored_soon
from tests.hosting.servers import LAUNCHER, nginx, table

SUB_PATH = {"STREAMLIT_SERVER_BASE_URL_PATH": "linreg"}
IN_IFRAME = {
    "STREAMLIT_SERVER_XSRF_COOKIE_SAME_SITE": "none",
    "STREAMLIT_SERVER_XSRF_COOKIE_PARTITIONED": "true",
}


def replica(**env):
    return serve(*LAUNCHER, env=SUB_PATH | env, base="/linreg")


def replica_of(visitor):
    cookies = visitor.page.context.cookies()
    return next(cookie["value"] for cookie in cookies if cookie["name"] == "linreg_replica")


def test_replicas_behind_nginx(new_visitor, tmp_path):
    with ExitStack() as stack:
        started = [stack.enter_context(replica()) for _ in range(2)]
        replicas = {re.search(r":(\d+)/", url)[1]: process for url, process in started}
        url = stack.enter_context(nginx(tmp_path, replicas))

        student = new_visitor(url).open("Ridge?dataset=diabetes")
        at_first = student.readouts()
        student.drag("penalty", 0.2, 0.9)
        view = student.release().readouts()
        assert view != at_first

        analyst = new_visitor(url).open()
        assert replica_of(analyst) != replica_of(student)
        analyst.upload("mine.csv", table("height", rows=3000, padding=500))
        assert analyst.address()["features"] == ["height"]
        assert b"height" in analyst.download("Download as HTML")
        analyst.page.close()

        stopped = replica_of(student)
        replicas[stopped].kill()
        replicas[stopped].wait()
        student.page.reload()
        expect(student.page.get_by_role("slider", name="penalty")).to_be_visible()
        assert student.settle().readouts() == view

        # Their session is now on the other replica, so their upload has to go there too.
        stack.enter_context(replica(STREAMLIT_SERVER_PORT=stopped))
        student.upload("mine.csv", table("weight"))
        assert student.address()["features"] == ["weight"]
        assert replica_of(student) != stopped

        # With no reload, the browser's copy takes the upload to the replica that is left.
        view = student.readouts()
        assert stored_soon(student, 1)
        with student.page.expect_response(lambda r: r.url.endswith("/record"), timeout=90_000):
            replicas[replica_of(student)].kill()
        assert b"weight" in student.download("Download as HTML")
        assert (student.settle().readouts(), replica_of(student)) == (view, stopped)

    assert analyst.errors == student.errors == []
    assert all(asked.startswith((url, "blob:", "data:")) for asked in student.requests)
    assert "temporary file" not in (tmp_path / "errors.log").read_text()


@pytest.mark.parametrize(("env", "status"), [({}, 403), (IN_IFRAME, 204)])
def test_upload_in_another_sites_iframe_needs_the_documented_settings(new_visitor, env, status):
    with serve(*LAUNCHER, env=env) as (url, _):
        # To a browser, localhost and 127.0.0.1 are two sites, and both as safe as HTTPS.
        page = new_visitor(url).page
        page.goto(f"{url.replace('127.0.0.1', 'localhost')}/_stcore/health")
        page.set_content(f'<iframe src="{url}" width="1300" height="700"></iframe>')
        uploader = page.frame_locator("iframe").locator("input[type=file]")
        file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": table("height")}
        with page.expect_response(lambda response: "upload_file" in response.url) as sent:
            uploader.set_input_files(file)
        assert sent.value.status == status
