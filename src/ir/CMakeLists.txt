add_library(heddle_ir STATIC copy.c depot.c dispatch.c divergence.c inline.c ir.c liveness.c loop_exits.c opaque.c opcodes.c order.c
            passes.c provenance.c runs.c shapes.c simplify.c verify.c waits.c waves.c)
target_link_libraries(heddle_ir PUBLIC heddle_base)
