#!/bin/bash
exec fuzz/oss-fuzz/build.sh
