"""Parameters, execution, result folders and the site.

Nothing is imported here, so that `fairnb --help` is instant. The names that matter are
`chapter.start` (inside a notebook), `jobs.plan`, `jobs.run` and `site.build_site`.
"""
