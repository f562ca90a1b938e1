pinion_room(pinion_kernels USES pinion_graph SOURCES
  record/check.cpp record/kernel.cpp record/register.cpp
  lowering/exchange.cpp lowering/lower.cpp lowering/map.cpp lowering/printer.cpp lowering/rings.cpp
  lowering/stencil.cpp lowering/strip.cpp lowering/tile.cpp lowering/tile_block.cpp lowering/tree.cpp lowering/vector_body.cpp)
