"""Fixes for what the loaders find. None of them drops any of the user's words."""

from collections.abc import Callable

from memtui.agents.kit.rules import other_editors
from memtui.analysis import Analysis
from memtui.checks.finding import Fix
from memtui.checks.fixes import files, frontmatter, imports, index, skills
from memtui.model import Reason, Source

# By code. Each function returns None if it can't mend this case.
_FIXES: dict[str, Callable[[Analysis, Source, Reason], Fix | None]] = {
    "frontmatter-bom": files.remove_bom,
    "entry-bom": files.remove_bom,
    "settings-ignored": files.remove_bom,
    "encoding": files.convert_to_utf8,
    "wrong-extension": files.rename_file,
    "wrong-case": files.rename_file,
    "wrong-place": files.move_file,
    "wrong-name": imports.rename_or_import,
    "import-by-mistake": imports.put_in_backticks,
    "empty-override": files.delete_blank_file,
    "misspelt-key": frontmatter.rename_key,
    "boolean-spelling": frontmatter.respell_boolean,
    "unsupported": frontmatter.make_always,
    "frontmatter-missing": frontmatter.make_always,
    "description-ends-early": frontmatter.join_description,
    "empty-globs": frontmatter.write_patterns,
    "paths-unread": frontmatter.write_patterns,
    "version-dependent": frontmatter.write_patterns,
    "always-with-paths": frontmatter.make_on_match,
    "frontmatter-misplaced": frontmatter.move_to_top,
    "frontmatter-unclosed": frontmatter.add_closing_fence,
    "frontmatter-invalid": frontmatter.quote_items,
    "hidden": imports.import_hidden_file,
    "import-space": imports.escape_spaces,
    "import-in-block": imports.take_out_of_block,
    "import-punctuation": imports.surround_with_spaces,
    "not-in-index": index.add_line,
    "dead-index-line": index.remove_dead_link,
    "skill-file-name": files.move_file,
    "skill-depth": skills.move_folder,
    "skill-folder": skills.move_folder,
    "skill-not-hidden": skills.add_missing_file,
    "skill-denied": skills.turn_off,
}


def fix_for(analysis: Analysis, source: Source, reason: Reason, is_shared: bool) -> Fix | None:
    """Return the fix for a fault, if it has one. `is_shared`: another agent reads the file too."""
    if reason.blames_line_ends:
        return files.convert_line_ends(analysis, source)
    if reason.blames_bom:
        return files.remove_bom(analysis, source, reason)
    if reason.unquoted_key and source.is_skill:
        return skills.quote_value(analysis, source, reason)
    if reason.code not in _FIXES:
        return None
    if reason.code == "misspelt-key" and not source.is_skill:
        others_may_need_the_key = is_shared or other_editors.may_read(analysis.view, source.path)
        if others_may_need_the_key:
            fix = frontmatter.add_patterns_beside(analysis, source, reason)
            if fix:
                return fix
    return _FIXES[reason.code](analysis, source, reason)
