//! Decodes Parquet on libuv's threads, and hands JavaScript the Arrow buffers.

use std::fs::File;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, make_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use napi::bindgen_prelude::{AsyncTask, Uint8Array};
use napi::{Env, Error, Task};
use napi_derive::napi;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{Encoding, Type};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;

/// Where bytes lie in the caller's memory.
#[napi(object, object_from_js = false)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// An array's buffers. `ArrowArray` in src/input/source/arrow-shapes.ts describes the fields.
#[napi(object, object_from_js = false)]
pub struct Buffers {
    pub length: u32,
    pub width: u32,
    pub values: Option<Span>,
    pub offsets: Option<Span>,
    pub validity: Option<Span>,
}

#[napi(object, object_from_js = false)]
pub struct Column {
    pub array: Buffers,
    pub is_indexed: bool,
    /// Absent if the array's indexes refer to the same one as the last batch's.
    pub dictionary: Option<Buffers>,
}

/// Copies buffers one after another, each aligned to 8 bytes.
struct Writer<'a> {
    memory: &'a mut [u8],
    used: usize,
}

impl Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> Span {
        let (start, end) = (self.used, self.used + bytes.len());
        self.memory[start..end].copy_from_slice(bytes);
        self.used = end.next_multiple_of(8);
        Span { start: start as u32, end: end as u32 }
    }

    /// The arrays that the reader makes are never slices, so their buffers start at their first row.
    fn write_array(&mut self, array: &dyn Array) -> Buffers {
        let data = array.to_data();
        let width = match data.data_type() {
            DataType::FixedSizeBinary(width) => *width as usize,
            DataType::Dictionary(index, _) => index.primitive_width().unwrap_or(0),
            other => other.primitive_width().unwrap_or(0),
        };
        Buffers {
            length: data.len() as u32,
            width: width as u32,
            values: data.buffers().last().map(|buffer| self.write(buffer)),
            offsets: (data.buffers().len() == 2).then(|| self.write(&data.buffers()[0])),
            validity: data.nulls().map(|nulls| self.write(&nulls.inner().sliced())),
        }
    }
}

fn dictionary_of(array: &ArrayRef) -> Option<&ArrayRef> {
    array.as_any_dictionary_opt().map(|indexed| indexed.values())
}

/// Collects the fields of structs, at any depth, as arrays that are NULL wherever a struct around them is.
fn push_leaves(array: &ArrayRef, outer: Option<&NullBuffer>, leaves: &mut Vec<ArrayRef>) -> Result<()> {
    let nulls = NullBuffer::union(outer, array.nulls());
    match array.as_struct_opt() {
        Some(fields) => fields.columns().iter().try_for_each(|field| push_leaves(field, nulls.as_ref(), leaves))?,
        None if outer.is_none() || array.data_type().is_null() => leaves.push(array.clone()),
        None => leaves.push(make_array(array.to_data().into_builder().nulls(nulls).build()?)),
    }
    Ok(())
}

/// Whether no page has fallen back to plain values, as far as the footer tells.
fn is_all_indexes(chunk: &ColumnChunkMetaData) -> bool {
    let is_indexes = |encoding| matches!(encoding, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY);
    match chunk.page_encoding_stats_mask() {
        Some(pages) => pages.encodings().all(is_indexes),
        None => chunk.encodings().any(is_indexes),
    }
}

/// Keeps dictionaries, and reads INT96 as microseconds, which reach past the year 2262. Takes a chunk for each leaf.
fn retype(field: &FieldRef, chunks: &mut std::slice::Iter<ColumnChunkMetaData>) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| retype(field, chunks)).collect()),
        DataType::List(items) | DataType::Map(items, _) => {
            retype(items, chunks);
            return field.clone();
        }
        leaf => match (leaf, chunks.next()) {
            (DataType::Timestamp(..), Some(chunk)) if chunk.column_type() == Type::INT96 => {
                DataType::Timestamp(TimeUnit::Microsecond, None)
            }
            (DataType::Utf8, Some(chunk)) if is_all_indexes(chunk) => {
                DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())
            }
            _ => return field.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

#[derive(Default)]
struct Cursor {
    path: String,
    groups: Range<u32>,
    leaves: Vec<u32>,
    batch_rows: u32,
    metadata: Option<ArrowReaderMetadata>,
    reader: Option<ParquetRecordBatchReader>,
    decoded: Vec<ArrayRef>,
    taken: Vec<ArrayRef>,
}

impl Cursor {
    fn open_group(&mut self, group: usize) -> Result<ParquetRecordBatchReader> {
        let file = File::open(&self.path)?;
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let plain = match &self.metadata {
            Some(metadata) => metadata,
            None => self.metadata.insert(ArrowReaderMetadata::load(&file, options.clone())?),
        };
        let mut chunks = plain.metadata().row_group(group).columns().iter();
        let fields: Vec<_> = plain.schema().fields().iter().map(|field| retype(field, &mut chunks)).collect();
        let options = options.with_schema(Arc::new(Schema::new(fields)));
        let leaves = self.leaves.iter().map(|&leaf| leaf as usize);
        ParquetRecordBatchReaderBuilder::new_with_metadata(
            file,
            ArrowReaderMetadata::try_new(plain.metadata().clone(), options)?,
        )
        .with_projection(ProjectionMask::leaves(plain.parquet_schema(), leaves))
        .with_row_groups(vec![group])
        .with_batch_size(self.batch_rows as usize)
        .build()
    }

    fn decode(&mut self) -> Result<Option<f64>> {
        loop {
            if let Some(batch) = self.reader.as_mut().and_then(Iterator::next) {
                self.decoded.clear();
                for column in batch?.columns() {
                    push_leaves(column, None, &mut self.decoded)?;
                }
                // This counts each array's own fields too, which leaves room for alignment.
                return Ok(Some(self.decoded.iter().map(|array| array.get_array_memory_size() as f64).sum()));
            }
            self.reader = None;
            let Some(group) = self.groups.next() else { return Ok(None) };
            self.reader = Some(self.open_group(group as usize)?);
        }
    }
}

pub struct Decode(Arc<Mutex<Cursor>>);

#[napi]
impl Task for Decode {
    type Output = Option<f64>;
    type JsValue = Option<f64>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        // A damaged file can make the decoder panic, which must not end the process.
        catch_unwind(AssertUnwindSafe(|| self.0.lock().unwrap().decode()))
            .map_err(|_| Error::from_reason("its pages are malformed"))?
            .map_err(|error| Error::from_reason(error.to_string()))
    }

    fn resolve(&mut self, _: Env, output: Self::Output) -> napi::Result<Self::JsValue> {
        Ok(output)
    }
}

/// Reads some leaves, none of which lies in a list, of the row groups from `start` to `end`.
#[napi]
pub struct ParquetReader(Arc<Mutex<Cursor>>);

#[napi]
impl ParquetReader {
    #[napi(constructor)]
    pub fn new(path: String, start: u32, end: u32, leaves: Vec<u32>, batch_rows: u32) -> Self {
        let cursor = Cursor { path, groups: start..end, leaves, batch_rows, ..Default::default() };
        Self(Arc::new(Mutex::new(cursor)))
    }

    /// Decodes the next rows, and gives the most bytes that they take, or null after the last.
    #[napi]
    pub fn decode(&self) -> AsyncTask<Decode> {
        AsyncTask::new(Decode(self.0.clone()))
    }

    /// Copies the decoded rows to `memory`. Fresh buffers would cost more in page faults than decoding does.
    #[napi(catch_unwind)]
    pub fn take(&self, mut memory: Uint8Array) -> Vec<Column> {
        let mut cursor = self.0.lock().unwrap();
        let arrays = std::mem::take(&mut cursor.decoded);
        let last = std::mem::replace(&mut cursor.taken, arrays.clone());
        // SAFETY: JavaScript cannot touch the array during this synchronous call.
        let mut writer = Writer { memory: unsafe { memory.as_mut() }, used: 0 };
        let columns = arrays.iter().enumerate().map(|(index, array)| {
            let dictionary = dictionary_of(array);
            let known = last.get(index).and_then(dictionary_of);
            let is_new = |values: &&ArrayRef| !known.is_some_and(|known| known.to_data().ptr_eq(&values.to_data()));
            Column {
                array: writer.write_array(array),
                is_indexed: dictionary.is_some(),
                dictionary: dictionary.filter(is_new).map(|values| writer.write_array(values)),
            }
        });
        columns.collect()
    }
}
