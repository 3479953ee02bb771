#!/bin/sh
# Usage: compile.sh TOOLKIT SOURCES OUTPUT
# Compiles the test kernels into every form in which a program may hand them to the driver.
set -eu
PATH=$1/bin:$PATH
sources=$2 out=$3
mkdir -p "$out"

for name in kernels features; do
    nvcc -arch=sm_75 -ptx "$sources/$name.cu" -o "$out/$name-75.ptx"
    nvcc -arch=sm_90 -lineinfo -ptx "$sources/$name.cu" -o "$out/$name-90.ptx"
done
nvcc -arch=sm_75 -G -ptx "$sources/kernels.cu" -o "$out/debug-75.ptx"

cd "$out"
ptxas -arch=sm_75 kernels-75.ptx -o bare.cubin
ptxas -arch=sm_75 -lineinfo kernels-75.ptx -o lineinfo.cubin
sed 's/^\.target sm_75$/.target sm_90a/' kernels-75.ptx >kernels-90a.ptx
ptxas -arch=sm_90a kernels-90a.ptx -o specific.cubin

cubin=--image3=kind=elf,sm=75,file=bare.cubin
ptx=--image3=kind=ptx,sm=75,file=kernels-75.ptx
newer=--image3=kind=ptx,sm=90,file=kernels-90.ptx
specific=--image3=kind=elf,sm=90a,file=specific.cubin
fatbinary -64 --create=plain.fatbin --compress=false "$cubin" "$ptx"
fatbinary -64 --create=lz4.fatbin --compress-mode=speed "$cubin" "$ptx"
fatbinary -64 --create=zstd.fatbin --compress-mode=size "$cubin" "$newer" "$ptx"
fatbinary -64 --create=bare.fatbin "$cubin"
fatbinary -64 --create=newer.fatbin "$cubin" "$newer"
fatbinary -64 --create=outranked.fatbin "$specific" "$newer"
fatbinary -64 --create=specific.fatbin "$specific" "$newer" \
    --image3=kind=ptx,sm=90a,file=kernels-90a.ptx
