"""The pages as a reader meets them, in headless Chromium."""

import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.report_html.pages import MARKUP, RECIPES, html, result

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
DESKTOP, PHONE = 1280, 360
DRAWN = (
    """() => [...document.querySelectorAll("[data-widget]")].every((w) => w.children.length > 1)"""
)
NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
# How many of the pixels in an element's canvases have the colour of a CSS variable.
PIXELS = """(element, name) => {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const wanted = getComputedStyle(probe).color.match(/\\d+/g);
  let count = 0;
  for (const canvas of element.querySelectorAll("canvas")) {
    if (!canvas.width || !canvas.height) continue;
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const near = (at, part) => Math.abs(data[at + part] - wanted[part]) < 14;
    for (let at = 0; at < data.length; at += 4) count += near(at, 0) && near(at, 1) && near(at, 2);
  }
  return count;
}"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(offline=True, reduced_motion="reduce", timezone_id="Asia/Tokyo")


@pytest.fixture
def complaints():
    return []


@pytest.fixture
def open_page(tab, tmp_path, complaints):
    """Opens a page, and fails the test if it logs anything or asks for anything."""
    file = tmp_path / "report.html"
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error.stack),
        "request": lambda asked: asked.url == file.as_uri() or complaints.append(asked.url),
    }

    def open_page(name, width=DESKTOP, scheme="light"):
        file.write_text(html(name), "utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        for event, listener in listeners.items():
            tab.on(event, listener)
        tab.goto(file.as_uri())
        while not (complaints or tab.evaluate(DRAWN)):
            tab.evaluate(NEXT_FRAME)
        tab.evaluate(NEXT_FRAME)
        return tab

    yield open_page
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert complaints == []


def pixels(page, selector, colour):
    page.evaluate(NEXT_FRAME)
    return page.locator(selector).first.evaluate(PIXELS, colour)


def in_view(page, chart=".account"):
    ends = page.locator(f"{chart} time").inner_text().split(" to ")
    return [pd.Timestamp(end, tz="UTC") for end in ends]


def cells(page, rows):
    return [row.split("\t") for row in page.locator(rows).all_inner_texts()]


@pytest.mark.parametrize("name", RECIPES)
def test_every_kind_of_result_is_drawn_on_a_phone(open_page, name):
    page = open_page(name, PHONE, "dark")
    assert page.locator("#verdict").inner_text().lower() == result(name).verdict
    assert pixels(page, ".account", "accent") > 40
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    assert not re.search(r"\b(nan|NaN|None|inf|undefined|null)\b", page.inner_text("main"))


def test_the_charts_are_drawn_and_follow_the_theme(open_page):
    page = open_page("late start")
    drawn = {
        ".account": ("candle-up", "candle-down", "accent"),
        ".learning": ("state-0", "state-8"),
        ".excursions": ("good", "bad"),
        ".histogram": ("accent",),
        ".interval": ("accent",),
    }
    for background in ("rgb(245, 246, 249)", "rgb(12, 15, 22)"):
        expect(page.locator("body")).to_have_css("background-color", background)
        for selector, colours in drawn.items():
            assert min(pixels(page, selector, colour) for colour in colours) > 50, selector
        page.click("#theme")


@pytest.mark.parametrize("name", ["busy", "thinned"])
def test_a_click_on_a_trade_moves_the_chart_to_it(open_page, name):
    page, trades = open_page(name), result(name).trades
    assert pixels(page, ".account", "buy") + pixels(page, ".account", "sell") < 20
    page.click("#trades th:has-text('Profit') button")
    number, side, profit, _, _, _, _, entry, *_ = cells(page, "#trades tbody tr")[0]
    best = trades.iloc[int(number.replace(",", "")) - 1]
    assert profit == f"{trades['profit'].max():+,.2f}"
    assert (side, entry) == (best["side"], f"{best['entry_price']:.5f}")

    page.locator("#trades tbody tr").first.click()
    expect(page.locator(".account .stage")).to_be_in_viewport()
    first, last = in_view(page)
    assert first < best["entry_time"] <= best["exit_time"] < last < first + pd.Timedelta(days=9)
    assert pixels(page, ".account", "buy" if side == "long" else "sell") > 20
    page.click(".chosen button")
    expect(page.locator("#trades .current")).to_be_in_viewport()


def test_the_legend_reads_the_bar_under_the_pointer(open_page):
    page, run = open_page("busy"), result("busy")
    page.locator("#trades tbody tr").nth(3).click()
    page.evaluate(NEXT_FRAME)
    page.locator(".account .stage").hover(position={"x": 3, "y": 150})
    first = in_view(page)[0]
    close = run._run.market.bars.close[run.equity.index.get_loc(first)]
    expect(page.locator(".account .legends")).to_contain_text(f"C{close:.5f}")
    expect(page.locator(".account .legends")).to_contain_text(f"{run.equity['equity'][first]:,.2f}")


def test_zooming_and_panning_move_both_timelines(open_page):
    page = open_page("busy")
    whole, caption = in_view(page), page.locator(".account .caption")
    expect(caption).to_contain_text("16 bars a candle")
    page.locator(".account .stage").hover()
    page.keyboard.down("Control")
    for _ in range(12):
        page.mouse.wheel(0, -120)
    page.keyboard.up("Control")
    expect(caption).to_contain_text("8 bars a candle")

    page.click(".account [aria-label='Zoom in']")
    before, text = in_view(page), page.inner_text(".account time")
    stage = page.locator(".account .stage")
    stage.hover(position={"x": 300, "y": 100})
    page.mouse.down()
    for x in (400, 500, 600):
        stage.hover(position={"x": x, "y": 100})
    page.mouse.up()
    expect(page.locator(".account time")).not_to_have_text(text)
    assert whole[0] < in_view(page)[0] < before[0]
    assert in_view(page, ".learning") == in_view(page)
    page.click(".learning [aria-label='Show all']")
    assert in_view(page) == whole


def test_the_wheel_alone_scrolls_the_page(open_page):
    page = open_page("no trades")
    page.locator(".account .stage").hover()
    page.mouse.wheel(0, 1500)
    expect(page.locator(".account .stage")).not_to_be_in_viewport()


def test_tables_sort_both_ways_and_turn_their_pages(open_page):
    page, rows = open_page("long axis"), result("long axis").rows[:200]
    page.click("#ranking th:has-text('Trades') button")
    assert cells(page, "#ranking tbody tr")[0][6] == f"{rows['trades'].max():,.0f}"
    page.click("#ranking [aria-label='Last page']")
    expect(page.locator("#ranking .pager")).to_contain_text("193 to 200 of 200")
    page.click("#ranking th:has-text('Trades') button")
    assert cells(page, "#ranking tbody tr")[0][6] == f"{rows['trades'].min():,.0f}"


def test_the_heat_map_shows_any_two_settings(open_page):
    page, rows = open_page("sweep"), result("sweep").rows
    settings = rows[rows["status"] == "ranked"].drop_duplicates("rank")
    for down, across, figure in [
        ("scale", "stop_loss", "mean"),
        ("stop_loss", "scale", "mean"),
        ("max_bars", "stop_loss", "best"),
    ]:
        for menu, choice in enumerate((down, across, figure)):
            page.locator(".heatmap select").nth(menu).select_option(choice)
        table = settings.pivot_table("median_sharpe", down, across, figure.replace("best", "max"))
        shown = [row[1:] for row in cells(page, ".heatmap tr")[1:]]
        assert shown == table.map("{:.2f}".format).to_numpy().tolist()


def test_a_click_on_a_fold_moves_the_chart_to_it(open_page):
    page = open_page("walk")
    assert page.locator(".folds > div").count() == len(result("walk").folds) == 5
    begins = [pd.Timestamp(row[1], tz="UTC") for row in cells(page, "#folds tbody tr")]
    page.locator("#folds tbody tr").nth(2).click()
    first, last = in_view(page)
    assert begins[1] < first < begins[2] < begins[3] < last < begins[4]


def test_a_users_text_stays_text(open_page):
    page = open_page("markup")
    assert page.locator("#leak").count() == 0
    for place in ("#ranking", ".heatmap", ".effects"):
        assert MARKUP.lower() in page.inner_text(place).lower()


def test_the_page_may_load_and_run_nothing_else(open_page, tmp_path, complaints):
    page = open_page("two bars")
    (tmp_path / "other.js").write_text("document.title = 'ran'")
    page.evaluate(
        """new Promise((done) => document.head.append(
          Object.assign(
            document.createElement("script"), {src: "other.js", onload: done, onerror: done}
          )
        ))"""
    )
    assert page.title() != "ran"
    assert any("Content Security Policy" in complaint for complaint in complaints)
    complaints.clear()
