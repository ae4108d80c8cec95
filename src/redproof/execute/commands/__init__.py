"""What runners share that start an ordinary command for each session.

with launcher.folder() as folder:
    timer = Timer(settings.timeout, job.deadline)
    ended = launcher.run(Command([tool, ...], root, root / project.root), folder, timer, on_event)
"""
