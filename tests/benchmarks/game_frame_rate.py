"""Frames a second on the real clock, with the CPU throttled and the ship flying into every belt.

Run it on a quiet machine:

python -m tests.benchmarks.game_frame_rate
"""

from statistics import fmean

from playwright.sync_api import sync_playwright

from tests.browser import hangar
from tests.browser.chromium import VIEWPORT, launch

BELTS = 3
CONDITIONS = [(1, 2), (4, 1), (4, 2)]  # CPU slowdown, device pixel ratio


def main_thread_seconds(devtools):
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def measure(browser, slowdown, pixel_ratio):
    page = browser.new_page(viewport=VIEWPORT, device_scale_factor=pixel_ratio)
    hangar.launch(page, hangar.game(trials=BELTS - 1))
    page.wait_for_selector("canvas[width]")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    page.keyboard.press("Space")
    page.wait_for_timeout(3000)
    before = main_thread_seconds(devtools)
    for key in ["ArrowUp", "ArrowDown", "ArrowDown", "ArrowUp"] * 4 * BELTS:
        page.keyboard.press(key, delay=250)
    busy = main_thread_seconds(devtools) - before
    page.wait_for_selector('[data-phase="finished"]')
    records = page.evaluate("saved")
    page.close()
    return records, busy


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for slowdown, pixel_ratio in CONDITIONS:
            records, busy = measure(browser, slowdown, pixel_ratio)
            frame_rate = fmean(record["frame_rate"] for record in records)
            print(
                f"CPU ÷ {slowdown}, pixel ratio {pixel_ratio}: "
                f"{frame_rate:.1f} frames a second, "
                f"{1000 * busy / (4 * BELTS * frame_rate):.1f} ms of the main thread's CPU time each, "
                f"longest frame {max(record['longest_frame_ms'] for record in records)} ms, "
                f"{sum(len(record['hits']) for record in records)} hits"
            )
