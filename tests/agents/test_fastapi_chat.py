import io
import json
import runpy

import pytest
from fastapi.testclient import TestClient
from PIL import Image, ImageOps

from interfaze_core.testing import FakeError, FakeReply
from tests.documents.reading import PdfReading, pdf_with
from tests.support.served import EXAMPLE, ask, chat_page


def service(request):
    if request.guard:
        unsafe = ["S1"] * ("hurt" in request.text)
        return FakeError(401) if "fail" in request.text else FakeReply("Ok", unsafe=unsafe)
    return "It is 950." if "The rent is 950" in str(request.messages) else "I do not know."


def test_a_chat_keeps_its_upload_over_a_restart(fake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fake.script(reading := PdfReading(otherwise=service))
    lease = ("lease.pdf", pdf_with(["The rent is 950"], noise=2_000_000), "application/pdf")

    def say(text, **files):
        with TestClient(runpy.run_path(str(EXAMPLE))["app"]) as client:
            lines = client.post("/threads/1", data={"text": text}, files=files).text.splitlines()
        return "".join(json.loads(line[5:]) for line in lines if line.startswith("data:"))

    assert say("Rent?", files=lease) == "It is 950."
    assert "Violent crime" in say("I will hurt them")
    assert say("And the rent?") == "It is 950."
    assert say("fail") == "AuthenticationError"
    assert len(reading.sent) == 1
    assert sum(file.stat().st_size for file in tmp_path.glob("threads.db*")) < 1_000_000


def test_a_click_on_a_citation_shows_its_box_on_the_page(fake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = "🏠 You pay <b>950</b> in rent. The fee is 75."

    def service(request):
        if "fail" in request.text:
            return FakeError(401)
        return "Ok" if request.guard else answer

    fake.script(PdfReading(otherwise=service))
    lease = pdf_with(["Lease of flat 4B", "Keys are handed over.\n\n\nThe rent is 950 a month."])
    with chat_page() as page:
        ask(page, "Rent?", ("<i>my lease #1.pdf", lease))
        ask(page, "Sure?")
        assert page.locator(".answer").all_inner_texts() == [answer.replace("rent.", "rent.1")] * 2
        assert page.locator(".warning").last.inner_text() == "Not in any source: 75"
        page.locator(".citation").last.click()
        assert page.inner_text("#quote") == "<i>my lease #1.pdf, page 2\n“The rent is 950 a month.”"
        page.evaluate("document.querySelector('#sheet img').decode()")
        sheet, mark = (page.locator(name).bounding_box() for name in ("#sheet img", "#sheet mark"))
        picture = Image.open(
            io.BytesIO(page.request.get(page.evaluate("sheet.firstChild.src")).body())
        )
        ask(page, "fail")
        assert "AuthenticationError" in page.locator(".warning").last.inner_text()
        assert page.request.get(f"{page.url}threads/1/pages/1?name=../threads.db").status == 404

    # The mark lies around the ink of the page's last line.
    scale = picture.width / sheet["width"]
    left, top = (mark["x"] - sheet["x"]) * scale, (mark["y"] - sheet["y"]) * scale
    shown = left, top, left + mark["width"] * scale, top + mark["height"] * scale
    ink = ImageOps.invert(picture.crop((0, 200, *picture.size))).getbbox()
    assert shown == pytest.approx((ink[0], ink[1] + 200, ink[2], ink[3] + 200), abs=8)
