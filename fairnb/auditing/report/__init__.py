"""An audit's result folder and its report, which is one page that opens offline.

`verdict` puts the result into words, `sections` makes the tables and charts, and `people` decides
what may be shown of anyone. The layout and the fixed prose are in fairnb/templates.
"""

from fairnb.auditing.report.folder import first_screen, save

__all__ = ["first_screen", "save"]
