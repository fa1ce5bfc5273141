"""A main file with one section, and the options that split it off."""

SECTION = "# P\nMARK_top\n\n## API\nMARK_api\n"
SPLIT = ("--section", "API", "--name", "api", "--paths", "src/**")
