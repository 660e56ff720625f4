"""The panel and the overlays, in slimgui.

They read the session and never change it while a frame is being built: a widget asks for an action, which the loop
runs afterwards, where a failure can be shown.
"""
