from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 375, "height": 740}


def assert_accessible(page, **options):
    """axe-core finds nothing, and the page does not scroll sideways."""
    found = Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
    faults = [(fault["id"], node["html"], node["failureSummary"]) for fault in found for node in fault["nodes"][:3]]
    assert faults == [], faults
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], f"The page is {width} px wide."
