"""Many frames: labels, videos, and data sets that are rendered in other processes.

    run -> inputs, dataset     what there is to do, and what is already done
        -> pool or cluster     hands jobs to crews, here or on Dask workers
           -> crew             feeds and watches one render process, and finds which job killed it
              -> process | child -> stages     load, draw and write, each on its own thread
                                    -> layouts

A forked process cannot use OpenGL, so `anywhere` sends its frames to the same kind of render process.
"""
