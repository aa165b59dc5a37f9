squares: squares.cu
	nvcc -cudart shared squares.cu -o squares
