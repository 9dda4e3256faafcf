"""What a tournament of 200 entrants costs a browser: `python -m benchmarks.pages [MATCHES]`.

Each page is open while the bots play at full speed, and again once they have finished.
"""

import shutil
import sys
import time

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import TOURNAMENT, fleet, scratch_database, serve

ENTRANTS = 200
WATCH_SECONDS = 10
PAGES = {
    "tournament": (f"/tournaments/{TOURNAMENT}", ".heat-map"),
    "projector": (f"/tournaments/{TOURNAMENT}/projector", ".board"),
    "bot": (f"/tournaments/{TOURNAMENT}/bot?name=bot-7", ".lineup"),
}


def watch(page: Page, path: str, last_to_appear: str) -> str:
    """The CPU time of the page's main thread, which a busy machine hardly changes."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def metrics() -> dict[str, float]:
        return {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}

    page.goto(path)
    page.wait_for_selector(last_to_appear, timeout=120_000)
    loaded, started = metrics(), time.monotonic()
    page.wait_for_timeout(WATCH_SECONDS * 1000)
    watched, seconds = metrics(), time.monotonic() - started
    busy = (watched["TaskDuration"] - loaded["TaskDuration"]) / seconds
    elements = page.evaluate("document.querySelectorAll('*').length")
    return (
        f"{loaded['TaskDuration'] * 1000:.0f} ms to load, then {busy:.1%} busy; "
        f"{elements} elements, {watched['JSHeapUsedSize'] / 1e6:.0f} MB of heap"
    )


def main(matches: int) -> None:
    with scratch_database() as db, serve(db) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def report() -> None:
            for name, (path, last_to_appear) in PAGES.items():
                info = server.info()
                with browser.new_page(base_url=server.url, viewport={"width": 1920, "height": 1080}) as page:
                    cost = watch(page, path, last_to_appear)
                print(f"{name}, {info.status} at {info.played:,} matches: {cost}", flush=True)

        server.create(ENTRANTS, matches)
        with fleet(server.url, bots=ENTRANTS):
            server.control("start")
            server.wait_until_played(matches // 10)
            report()
            server.wait_until_played()
        report()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 120_000)
