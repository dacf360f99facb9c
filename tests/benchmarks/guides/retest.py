"""docs/guides/retest-with-your-task.md"""

import shutil

from tests.benchmarks.guides.prolific import Prolific

PEOPLE, BACK_SO_FAR = 30, 19


def build(reader):
    reader.type("init shells --example gonogo")
    archive = shutil.make_archive("gonogo", "zip", "shells/tasks", "gonogo")
    reader.serve("retest-study")
    reader.press("A blank study")
    reader.describe("Shells and pearls, twice")
    reader.go("Own tasks")
    reader.page.get_by_label("Task file").set_input_files(archive)
    reader.press("Upload the task")
    reader.sees("In the draft")
    reader.print_page()
    reader.picture("guides/own-task", 480)

    reader.go("Build")
    reader.press("Your own task")
    activity = "You will play a game in which you learn which shells to tap."
    reader.save({"Title": "Shells and pearls", "Minutes": "11", "Activity": activity})
    reader.press("Your own task")
    with reader.page.expect_popup() as opened:
        reader.press("Try it")
    print(
        opened.value.frame_locator("iframe").locator("#jspsych-content").filter(has_text="Enter").inner_text()
    )
    opened.value.close()
    reader.go("Build")
    reader.add_questionnaire("gad7")
    reader.press("Edit recruiting and pay")
    reader.save({"Places": "100", "Fixed payment": "2.50"})
    reader.press("Repeat the last visit")
    reader.save({"Opens after": "14", "Closes after": "21", "Fixed payment": "3.00"})
    reader.page.get_by_role("button", name="Remove demographics").last.click()
    reader.sees("Removed the step demographics")
    reader.go("Build")
    reader.picture("guides/two-visits")
    reader.publish()
    reader.install_wording()


def say_what_to_measure(reader):
    reader.go("Own tasks")
    reader.press("Write its summaries")
    reader.fill({"Rows that are trials": "phase is choice"})
    for number, name in enumerate(["go_rate", "valence_effect"], 1):
        if number > 1:
            reader.press("Add a summary")
        summary = reader.page.get_by_role("group", name=f"Summary {number}")
        summary.get_by_label("Name").first.fill(name)
        summary.get_by_label("Kind of summary").select_option(label="Share of trials")
        summary.get_by_label("On which").fill("went is 1")
    summary.get_by_text("Only some trials").click()
    summary.get_by_label("Contrast: trials where").fill("cue is go_win or nogo_win")
    summary.get_by_label("Minus trials where").fill("cue is go_avoid or nogo_avoid")
    summary.locator(".meaning", has_text="nogo_avoid").wait_for()
    window = reader.page.viewport_size
    reader.page.set_viewport_size(window | {"height": 1600})  # clear of the bar that holds Save
    reader.picture("guides/summary", of=summary)
    reader.page.set_viewport_size(window)
    reader.save()
    reader.publish()
    shutil.copy("shells/models/gonogo.py", "retest-study/models")


def rehearse(reader):
    reader.type("simulate retest-study --participants 60 --retest 0.7")
    reader.type("export retest-study --out rehearsal --include-simulated")
    reader.type("analyze rehearsal --models retest-study --out rehearsal-results --method variational")


def run(reader):
    reader.move_to_server()
    shutil.copy("retest-study/models/gonogo.py", "on-the-server/models")
    prolific = Prolific(reader, PEOPLE, {})
    prolific.draft("The main study", 100)
    prolific.publish()
    for number in range(PEOPLE):
        prolific.arrives(number)
    prolific.spread_over(hours=3, days_ago=15)
    prolific.check()
    prolific.pay("approvals", "Approve")
    prolific.draft("The main study", 100, visit=1)
    prolific.publish()
    prolific.check()
    for number in range(BACK_SO_FAR):
        prolific.arrives(number)
    reader.go("Visits")
    reader.print_page()
    reader.picture("guides/attendance", 600)


def follow(reader):
    build(reader)
    say_what_to_measure(reader)
    rehearse(reader)
    console = reader.page.url
    reader.open("rehearsal-results/report.html")
    reader.print_page()
    reader.picture(
        "guides/reliability", of=reader.page.locator("figure", has_text="retest reliability").first
    )
    reader.page.goto(console)
    run(reader)
