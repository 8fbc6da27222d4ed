"""The lab in a browser: a server on this computer, its pages, and the folder that they save to.

Every figure comes from `balancelab.api`. Nothing here knows a rule of either game.
"""
