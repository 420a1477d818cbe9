"""What comes in from outside.

Links: `download` starts `downloader`, in which `videos` drives yt-dlp behind `guard`.
Tables: `tables` finds the sheets and their headers. `lists` and `captions` read them row by row,
and `viewings` and `attributes`, which are far longer, through `columns`.
"""
