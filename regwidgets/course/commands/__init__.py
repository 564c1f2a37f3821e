"""One module for each subcommand of ``regwidgets`` that works on a course folder."""
