pinion_room(pinion_plan USES pinion_kernels SOURCES plan.cpp plan_check.cpp)
