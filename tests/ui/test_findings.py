"""The findings in the details pane, and their page."""

import re

import driver
from driver import DATA, App


def title(app: App, text: str) -> driver.Widget:
    return app.find(type="GtkButton", label=re.compile(text))


class Findings(driver.WindowTest):
    def test_from_a_finding_to_its_evidence_and_its_page(self) -> None:
        app = self.start(DATA / "causes/timer-polling.trace.dat")
        app.find(name="verdict", text="1 problem found.")
        app.find(text=re.compile(r"vCPU 1 \(tid 170\) spent 1.01 s, 53% of its busy time"))
        app.click(app.find(text="Cause and Remedy"))
        app.find(text="-cpu host,hv-time")

        app.click(title(app, "^Problem: The guest reads the time"))
        app.wait(lambda: [row["Samples"] for row in app.rows()] == ["12314"])
        # The findings now follow that lane and that filter, and what was open stays so.
        app.wait(lambda: not app.all(text=re.compile("1 more vCPU")))
        app.find(text="-cpu host,hv-time")

        page = self.home / "page.html"
        app.click(app.all(type="AdwSplitButton")[1], x=0.9)
        app.click(app.find(text=re.compile("Export Findings")))
        app.answer_file_dialog(page)
        app.wait(page.exists)
        for text in "emulated-clock", "--tid 170", "--detail 0x608:PIN", "<svg", "</html>":
            self.assertIn(text, page.read_text())

        # Selecting another lane gives its findings.
        app.click(app.find(css="lane", label=re.compile("vCPU 0")), x=0.03)
        app.find(text=re.compile(r"vCPU 0 \(tid 169\) spent"))

    def test_a_failure_leads_to_its_exit(self) -> None:
        app = self.start(DATA / "cases/died.txt")
        app.click(title(app, "^Problem: The guest hit a fatal error"))
        app.wait(lambda: "internal error" in " ".join(app.all(name="exit-details")[0].texts()))
        self.assertFalse(app.all(name="findings"))
        app.key("Escape")
        app.find(name="verdict", text="1 problem found.")


if __name__ == "__main__":
    driver.main()
