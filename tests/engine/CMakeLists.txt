pinion_test(random_graph_tests SOURCES random_graph_test.cpp ../support/random_graph.cpp)
