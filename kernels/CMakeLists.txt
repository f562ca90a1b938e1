pinion_room(pinion_kernels USES pinion_graph SOURCES
  record/check.cpp record/kernel.cpp record/register.cpp
  stencil/exchange.cpp stencil/interior.cpp stencil/lags.cpp stencil/rings.cpp stencil/stencil.cpp
  stencil/stream_layout.cpp stencil/tile_shape.cpp
  lowering/block.cpp lowering/cells.cpp lowering/lower.cpp lowering/map.cpp lowering/printer.cpp
  lowering/printer_arithmetic.cpp lowering/printer_indices.cpp lowering/scan.cpp lowering/scatter.cpp
  lowering/stream.cpp lowering/strip.cpp lowering/strip_rows.cpp lowering/tile.cpp lowering/tree.cpp lowering/types.cpp
  lowering/vector_body.cpp)
