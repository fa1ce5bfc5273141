"""Changes that other programs make show in the app."""

from memtui.store import file_list
from tests.driving import asynchronous, until, using
from tests.projects import SMALL_PROJECT
from tests.samples import RULE, scoped


@asynchronous
async def test_outside_changes_show_and_keep_the_selection(world):
    async with using(world, SMALL_PROJECT) as user:
        await user("j")
        world.write({".codebuddy/rules/a.md": "new", RULE: scoped("src/*.ts", body="Changed")})
        await user.sees("Changed")
        assert user.main.selection.source.path == world.path(RULE)
        world.write({"src/CODEBUDDY.md": "nested"})
        await user.sees("src/CODEBUDDY.md")


@asynchronous
async def test_a_file_made_while_the_project_is_being_listed_still_shows(world):
    real = file_list.list_known_to_git

    def overtaken(place):
        files = real(place)
        if not world.path("src/CODEBUDDY.md").exists():
            world.write({"src/CODEBUDDY.md": "nested"})
        return files

    world.monkeypatch.setattr(file_list, "list_known_to_git", overtaken)
    async with using(world, SMALL_PROJECT) as user:
        await user.sees("src/CODEBUDDY.md")


@asynchronous
async def test_ctrl_r_lists_the_projects_files_again(world):
    listings = []
    real = file_list.list_known_to_git

    def counted(place):
        listings.append(place)
        return real(place)

    async with using(world, SMALL_PROJECT) as user:
        world.monkeypatch.setattr(file_list, "list_known_to_git", counted)
        await user("ctrl+r")
        await until(user.pilot, lambda: listings)
