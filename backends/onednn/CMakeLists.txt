conformance_add_backend(onednn NEEDS onednn SOURCES module.cpp pooling.cpp primitive.cpp)
