pinion_room(pinion_kernels USES pinion_graph SOURCES
  record/check.cpp record/kernel.cpp record/register.cpp lowering/exchange.cpp lowering/lower.cpp lowering/map.cpp
  lowering/printer.cpp lowering/printer_arithmetic.cpp lowering/printer_indices.cpp lowering/rings.cpp
  lowering/scan.cpp lowering/scatter.cpp lowering/stencil.cpp lowering/strip.cpp lowering/tile.cpp
  lowering/tile_block.cpp lowering/tree.cpp lowering/types.cpp lowering/vector_body.cpp)
