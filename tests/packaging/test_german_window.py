#!/usr/bin/env python3
"""Under a German locale the window is translated, and the table that it exports is not."""

import re

import driver
from project import german_locale

GERMAN = german_locale()


class GermanWindow(driver.WindowTest):
    def test_start_page(self):
        app = self.start(env=GERMAN)
        app.find(text="Wo ist die Zeit Ihrer vCPUs geblieben?")

    def test_table_and_export(self):
        app = self.start(driver.SAMPLE, env=GERMAN)
        app.find(text="E/A-Ports")
        app.find(text=re.compile(r"\b20\.431 Samples\b.*Leerlauf-Exits"))
        row = app.wait(app.rows)[0]
        self.assertEqual((row["Grund"], row["Mittel"], row["p99"]), ("io", "439 µs", "4,38 ms"))
        self.assertEqual(
            app.export(),
            driver.cli("report", driver.SAMPLE, "--no-idle", "--sort=total", "--format=csv"),
        )


if __name__ == "__main__":
    driver.main()
